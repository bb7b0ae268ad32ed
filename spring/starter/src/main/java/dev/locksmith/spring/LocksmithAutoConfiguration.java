package dev.locksmith.spring;

import dev.locksmith.LockListener;
import dev.locksmith.Locks;
import dev.locksmith.spring.actuator.Boot3HealthIndicator;
import dev.locksmith.spring.actuator.HealthReport;
import dev.locksmith.spring.actuator.JobReadings;
import dev.locksmith.spring.actuator.JobsEndpoint;
import dev.locksmith.spring.actuator.JobsHealth;
import dev.locksmith.spring.actuator.LeaseGauges;
import dev.locksmith.spring.actuator.LockObservations;
import dev.locksmith.spring.actuator.Meters;
import dev.locksmith.spring.actuator.MicrometerMeters;
import dev.locksmith.spring.method.ScheduledJobs;
import dev.locksmith.spring.registry.LocksmithLockRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.transaction.ConfigurableTransactionManager;

/**
 * Provides a {@link Locks} bean, {@link Locked}, health indicators, an endpoint, observations and
 * Spring Integration's {@code LockRegistry}.
 */
@AutoConfiguration
@EnableConfigurationProperties(LocksmithProperties.class)
public final class LocksmithAutoConfiguration {
  LocksmithAutoConfiguration() {}

  /** Runs before any bean is made, so that a misspelt backend is not reported as a missing one. */
  @Bean
  static BeanFactoryPostProcessor locksmithPropertyCheck(Environment environment) {
    return beans -> new UnknownProperties(beans).refuseIn(environment);
  }

  @Bean
  @Fallback
  LockObservations locksmithObservations(ObjectProvider<ObservationRegistry> registry) {
    return new LockObservations(() -> registry.getIfUnique(() -> ObservationRegistry.NOOP));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnMissingBean(Locks.class)
  static class Connection {
    @Bean(StarterLocks.BEAN)
    @DependsOnDatabaseInitialization
    StarterLocks connection(
        LocksmithProperties properties,
        RunningCalls calls,
        LockListener listener,
        ConfigurableListableBeanFactory beans) {
      return new StarterLocks(properties, calls, listener, beans);
    }

    /** {@link StarterLocks} closes it. */
    @Bean(destroyMethod = "")
    Locks locksmithLocks(StarterLocks connection) {
      return connection.locks;
    }
  }

  @Bean
  RunningCalls locksmithCalls(LocksmithProperties properties) {
    return new RunningCalls(properties.shutdownWait());
  }

  /** Even an application with lazy beans fails at its start if it has no backend. */
  @Bean
  @Lazy(false)
  Locking locksmithLocking(Locks locks, RunningCalls calls, ObjectProvider<Meters> meters) {
    return new Locking(locks, calls, meters.getIfAvailable(() -> Meters.NONE));
  }

  @Bean
  JobReadings locksmithJobReadings(Locks locks, ScheduledJobs jobs) {
    return new JobReadings(locks, jobs);
  }

  @Bean
  Firings locksmithFirings(Locks locks, Locking locking, ScheduledJobs jobs, JobReadings readings) {
    return new Firings(locks, locking, jobs, readings);
  }

  @Bean
  static BeanDefinitionRegistryPostProcessor locksmithScheduling() {
    return new FiringProcessorInstaller();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static ScheduledJobs locksmithScheduledJobs() {
    return new ScheduledJobs();
  }

  /** Turns proxies on even where {@code spring.aop.auto} is off. */
  @Bean
  static BeanDefinitionRegistryPostProcessor locksmithProxies() {
    return AopConfigUtils::registerAutoProxyCreatorIfNecessary;
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockedMethods locksmithMethods(ConfigurableListableBeanFactory beans, ScheduledJobs jobs) {
    return new LockedMethods(beans, jobs);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockAdvisor locksmithAdvisor(ConfigurableListableBeanFactory beans) {
    return new LockAdvisor(beans);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConfigurableTransactionManager.class)
  static class Transactions {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static TransactionManagers locksmithTransactionManagers(ConfigurableListableBeanFactory beans) {
      return new TransactionManagers(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AsyncMethods locksmithAsyncMethods() {
      return new AsyncMethods();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {
    @Bean
    Meters locksmithMeters(ObjectProvider<MeterRegistry> registry) {
      return new MicrometerMeters(registry::getIfUnique);
    }

    @Bean
    LeaseGauges locksmithLeaseGauges(LockObservations observations) {
      return new LeaseGauges(observations);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class HealthCheck {
    @Bean
    @ConditionalOnEnabledHealthIndicator("locksmith")
    @ConditionalOnMissingBean(name = "locksmithHealthIndicator")
    HealthIndicator locksmithHealthIndicator(Locks locks) {
      return () -> health(HealthReport.ofStore(locks));
    }

    @Bean
    @ConditionalOnEnabledHealthIndicator("locksmith")
    @ConditionalOnMissingBean(name = "locksmithJobsHealthIndicator")
    HealthIndicator locksmithJobsHealthIndicator(JobReadings readings) {
      return () -> health(JobsHealth.of(readings));
    }

    private static Health health(HealthReport report) {
      return Health.status(report.status()).withDetails(report.details()).build();
    }
  }

  /** Spring may make these factories early to learn their type, so they take providers. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = Boot3HealthIndicator.TYPE)
  @ConditionalOnExpression(
      "'${management.health.locksmith.enabled:${management.health.defaults.enabled:true}}'"
          + " matches '(?i) *(true|on|yes|1) *'")
  static class Boot3HealthCheck {
    @Bean
    @ConditionalOnMissingBean(name = "locksmithHealthIndicator")
    static Boot3HealthIndicator locksmithHealthIndicator(ObjectProvider<Locks> locks) {
      return new Boot3HealthIndicator(() -> HealthReport.ofStore(locks.getObject()));
    }

    @Bean
    @ConditionalOnMissingBean(name = "locksmithJobsHealthIndicator")
    static Boot3HealthIndicator locksmithJobsHealthIndicator(ObjectProvider<JobReadings> readings) {
      return new Boot3HealthIndicator(() -> JobsHealth.of(readings.getObject()));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(LockRegistry.class)
  static class Integration {
    @Bean
    @ConditionalOnMissingBean(LockRegistry.class)
    LocksmithLockRegistry locksmithLockRegistry(Locks locks) {
      return new LocksmithLockRegistry(locks);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Endpoint.class)
  static class Endpoints {
    /** Actuator serves it only where the application has exposed it. */
    @Bean
    JobsEndpoint locksmithJobsEndpoint(Locks locks) {
      return new JobsEndpoint(locks);
    }
  }
}
