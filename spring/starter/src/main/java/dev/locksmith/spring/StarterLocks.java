package dev.locksmith.spring;

import dev.locksmith.LockListener;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.jdbc.JdbcLocks;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.spring.connection.LockConnections;
import dev.locksmith.spring.connection.SpringDataMongo;
import dev.locksmith.spring.connection.SpringDataRedis;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.ClassUtils;

/** Opens the starter's {@link Locks}, and keeps it open for as long as a locked method runs. */
final class StarterLocks implements DisposableBean {
  static final String BEAN = "locksmithConnection";

  final Locks locks;
  private final RunningCalls calls;
  private final ConfigurableListableBeanFactory beans;
  private @Nullable LockConnections connections;

  StarterLocks(
      LocksmithProperties properties,
      RunningCalls calls,
      LockListener listener,
      ConfigurableListableBeanFactory beans) {
    this.calls = calls;
    this.beans = beans;
    try {
      Locks.Builder builder =
          builder(Objects.requireNonNullElse(properties.backend(), "spring:datasource").strip());
      Optional.ofNullable(properties.ttl()).ifPresent(builder::ttl);
      Optional.ofNullable(properties.owner()).ifPresent(builder::owner);
      locks = builder.prefix(properties.prefix().strip()).listener(listener).build();
    } catch (RuntimeException e) {
      closeConnections();
      throw e instanceof IllegalArgumentException || e instanceof LockUnavailableException
          ? new SetupException("Locksmith cannot start: " + e.getMessage(), e)
          : e;
    }
  }

  private Locks.Builder builder(String backend) {
    StoreUri uri = StoreUri.parse(backend);
    if (!uri.scheme().equals("spring")) {
      return Locks.builder(backend);
    }
    Locks.Builder builder =
        switch (uri.path().toLowerCase(Locale.ROOT)) {
          case "datasource" -> onDataSource(uri);
          case "redis" ->
              SpringDataRedis.builder(
                  connection(
                      "org.springframework.data.redis.connection.RedisConnectionFactory",
                      "dev.locksmith.redis.RedisLocks",
                      "locksmith-redis"),
                  uri);
          case "mongodb" ->
              SpringDataMongo.builder(
                  connection(
                      "org.springframework.data.mongodb.MongoDatabaseFactory",
                      "dev.locksmith.mongodb.MongoLocks",
                      "locksmith-mongodb"),
                  uri);
          default ->
              throw new IllegalArgumentException(
                  "the application's connections are spring:datasource, spring:redis and"
                      + " spring:mongodb");
        };
    uri.option("max-ttl")
        .ifPresent(time -> builder.maxTtl(DurationStyle.SIMPLE.parse(time, ChronoUnit.SECONDS)));
    return builder;
  }

  private Locks.Builder onDataSource(StoreUri uri) {
    uri.allowOnly(List.of());
    Object pool =
        connection(DataSource.class.getName(), "dev.locksmith.jdbc.JdbcLocks", "locksmith-jdbc");
    connections = new LockConnections((DataSource) pool);
    return JdbcLocks.builder(connections);
  }

  /**
   * Returns the application's primary bean of a type. Classes go by name, since they may be absent.
   * Nothing stands in for a missing bean: a store that instances do not share would exclude nobody.
   */
  private Object connection(String typeName, String backendClass, String artifact) {
    ClassLoader loader = beans.getBeanClassLoader();
    if (ClassUtils.isPresent(typeName, loader) && ClassUtils.isPresent(backendClass, loader)) {
      Class<?> type = ClassUtils.resolveClassName(typeName, loader);
      if (beans.getBeanProvider(type).getIfUnique() != null) {
        NamedBeanHolder<?> connection = beans.resolveNamedBean(type);
        // So that the last releases go out before it closes.
        beans.registerDependentBean(connection.getBeanName(), BEAN);
        return connection.getBeanInstance();
      }
    }
    throw new SetupException(
        ("Locksmith has no backend: set locksmith.backend to a URI, or have one primary %s"
                + " and add the artifact dev.locksmith:%s")
            .formatted(ClassUtils.getShortName(typeName), artifact));
  }

  @Override
  public void destroy() {
    calls.afterLast(
        () -> {
          locks.close();
          closeConnections();
        });
  }

  private void closeConnections() {
    if (connections != null) {
      connections.close();
    }
  }
}
