package dev.locksmith.spring.rows;

import dev.locksmith.Locks;
import dev.locksmith.shedlock.LocksmithLockProvider;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Has locks taken in ShedLock's store too, while instances that know only that may be running. */
@AutoConfiguration
@EnableConfigurationProperties(ShedLockProperties.class)
public final class ShedLockAutoConfiguration {
  private static boolean has(String type) {
    return ClassUtils.isPresent(
        "net.javacrumbs.shedlock." + type, ShedLockAutoConfiguration.class.getClassLoader());
  }

  /** Returns null for an application that has neither the table nor a provider of ShedLock's. */
  @Bean
  @DependsOnDatabaseInitialization
  @Nullable ShedLockRows locksmithShedLockRows(
      ShedLockProperties properties, Locks locks, ListableBeanFactory beans) {
    if (!properties.enabled()) {
      return null;
    }
    RowSource source;
    if (!properties.table().isEmpty()) {
      Assert.isTrue(
          has("provider.jdbctemplate.JdbcTemplateLockProvider")
              && has("provider.sql.SqlConfiguration"),
          "locksmith.shedlock.table needs shedlock-provider-jdbc-template, version 7 or later");
      source = new RowsInTable(properties, beans);
    } else if (has("core.LockProvider")) {
      source = RowsOfBean.find(properties.provider(), locks, beans);
    } else {
      Assert.isTrue(
          properties.provider().isEmpty(), "locksmith.shedlock.provider needs ShedLock itself");
      source = null;
    }
    return source == null ? null : new ShedLockRows(source, properties.lockAtMostFor());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(LocksmithLockProvider.class)
  static class OwnProvider {
    /** The rows are looked up at first use, since finding them makes every provider's bean. */
    @Bean
    static BeanPostProcessor locksmithShedLockProviders(ObjectProvider<ShedLockRows> rows) {
      var found = SingletonSupplier.of(() -> Optional.ofNullable(rows.getIfAvailable()));
      return new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String beanName) {
          return bean instanceof LocksmithLockProvider ours
              ? ours.alsoTaking(
                  terms ->
                      found
                          .obtain()
                          .map(some -> some.source.takeForTask(terms))
                          .orElse(Optional.of(RowProvider.NO_ROW)))
              : bean;
        }
      };
    }
  }
}
