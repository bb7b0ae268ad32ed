package dev.locksmith.spring;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.jdbc.JdbcLocks;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.util.ClassUtils;

/** Provides a {@link Locks} bean, {@link Locked}, a health indicator and metrics. */
@AutoConfiguration
@EnableConfigurationProperties(LocksmithProperties.class)
public final class LocksmithAutoConfiguration {
  private static final String LOCKS = "locksmithLocks";

  LocksmithAutoConfiguration() {}

  @Bean(LOCKS)
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Locks locks(LocksmithProperties properties, ConfigurableListableBeanFactory beans) {
    String uri = properties.backend();
    Locks.Builder builder = uri == null ? onDataSource(beans) : Locks.builder(uri.strip());
    Optional.ofNullable(properties.ttl()).ifPresent(builder::ttl);
    Optional.ofNullable(properties.owner()).ifPresent(builder::owner);
    return builder.build();
  }

  /** There is no default backend: one that instances do not share would exclude nobody. */
  private static Locks.Builder onDataSource(ConfigurableListableBeanFactory beans) {
    if (beans.getBeanProvider(DataSource.class).getIfUnique() == null
        || !ClassUtils.isPresent("dev.locksmith.jdbc.JdbcLocks", beans.getBeanClassLoader())) {
      throw new IllegalStateException(
          "Locksmith has no backend: set locksmith.backend to a URI, or have one primary DataSource"
              + " and add the artifact dev.locksmith:locksmith-jdbc");
    }
    NamedBeanHolder<DataSource> pool = beans.resolveNamedBean(DataSource.class);
    // So that the last releases go out before the pool closes.
    beans.registerDependentBean(pool.getBeanName(), LOCKS);
    return JdbcLocks.builder(pool.getBeanInstance());
  }

  @Bean
  RunningCalls locksmithCalls(Locks locks, LocksmithProperties properties) {
    return new RunningCalls(locks.ttl(), properties.shutdownWait());
  }

  @Bean
  Locking locksmithLocking(Locks locks, RunningCalls calls, ObjectProvider<Meters> meters) {
    return new Locking(locks, calls, meters.getIfAvailable(() -> Meters.NONE));
  }

  /** Turns proxies on even where {@code spring.aop.auto} is off. */
  @Bean
  static BeanDefinitionRegistryPostProcessor locksmithProxies() {
    return AopConfigUtils::registerAutoProxyCreatorIfNecessary;
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockedMethods locksmithMethods(ConfigurableListableBeanFactory beans) {
    return new LockedMethods(beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockAdvisor locksmithAdvisor(ConfigurableListableBeanFactory beans) {
    return new LockAdvisor(beans);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {
    @Bean
    Meters locksmithMeters(ObjectProvider<MeterRegistry> registry) {
      return new MicrometerMeters(registry::getIfUnique);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class HealthCheck {
    /** Takes a lock of its own, since a store that answers may still be unable to grant. */
    @Bean
    @ConditionalOnEnabledHealthIndicator("locksmith")
    @ConditionalOnMissingBean(name = "locksmithHealthIndicator")
    HealthIndicator locksmithHealthIndicator(Locks locks) {
      DistributedLock probe = locks.lock("locksmith-health/" + UUID.randomUUID());
      return () -> {
        try {
          probe.tryAcquire().ifPresent(Lease::close);
          return Health.up().build();
        } catch (LockException e) {
          return Health.down(e).build();
        }
      };
    }
  }
}
