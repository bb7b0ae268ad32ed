package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testservers.StoreServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Locks reach the table that the application's connections do, on connections of their own. */
class LockConnectionsTest extends DatabaseTest {
  private final List<AutoCloseable> open = new ArrayList<>();

  @Import(BootLine.DataSourceAndStarter.class)
  static class Plain {}

  @BeforeAll
  static void createSchemas() {
    admin.execute("CREATE SCHEMA shop; CREATE SCHEMA tenant");
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!open.isEmpty()) {
      open.remove(open.size() - 1).close();
    }
    ContextTest.until(() -> sessions("true") == 0);
  }

  private <T extends AutoCloseable> T closedLater(T resource) {
    open.add(resource);
    return resource;
  }

  private static int sessions(String condition) {
    return admin.queryForObject(
        "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"
            + " AND pid <> pg_backend_pid() AND "
            + condition,
        Integer.class);
  }

  private HikariDataSource poolOfOne(String schema) {
    HikariDataSource pool = closedLater(new HikariDataSource());
    pool.setJdbcUrl(jdbcUrl());
    pool.setUsername("postgres");
    pool.setSchema(schema);
    pool.setMaximumPoolSize(1);
    pool.setConnectionTimeout(5_000);
    return pool;
  }

  private ConfigurableApplicationContext startOn(DataSource source) {
    return closedLater(
        application(Plain.class)
            .initializers(
                (GenericApplicationContext context) ->
                    context.registerBean(DataSource.class, () -> source))
            .run());
  }

  private static void assertLocksIn(String schema, ConfigurableApplicationContext context) {
    try (Lease lease = context.getBean(Locks.class).lock("a").tryAcquire().orElseThrow()) {
      String tokens = "SELECT token FROM " + schema + ".locksmith_locks";
      assertThat(admin.queryForList(tokens, Long.class)).contains(lease.token());
    }
  }

  private static void assertLocksBeside(
      DataSource poolOfOne, ConfigurableApplicationContext context) throws SQLException {
    try (Connection only = poolOfOne.getConnection()) {
      assertLocksIn("shop", context);
    }
  }

  /** The application's name stands for the driver's other properties, such as those of TLS. */
  @ParameterizedTest
  @CsvSource({
    "com.zaxxer.hikari.HikariDataSource, hikari, maximum-pool-size, connection-init-sql,"
        + " data-source-properties.ApplicationName=till",
    "org.apache.tomcat.jdbc.pool.DataSource, tomcat, max-active, init-s-q-l,"
        + " connection-properties=ApplicationName=till",
    "org.apache.commons.dbcp2.BasicDataSource, dbcp2, max-total, connection-init-sqls,"
        + " connection-properties=ApplicationName=till"
  })
  void eachPoolIsCopiedWithItsSettings(
      String type, String pool, String size, String initSql, String driverProperty)
      throws SQLException {
    String prefix = "spring.datasource." + pool + ".";
    var context =
        closedLater(
            application(Plain.class)
                .properties(
                    "spring.datasource.type=" + type,
                    prefix + size + "=1",
                    prefix + initSql + "=SET search_path = shop",
                    prefix + driverProperty)
                .run());
    assertLocksBeside(context.getBean(DataSource.class), context);
    assertThat(sessions("application_name = 'till'")).isGreaterThan(1);
  }

  @Test
  void aServiceConnectionWinsOverTheProperties() throws SQLException {
    var context =
        closedLater(
            application(Plain.class)
                .initializers(
                    BootLine.serviceConnection(
                        BootLine.moved("jdbc", "JdbcConnectionDetails"),
                        Map.of(
                            "getUsername",
                            "postgres",
                            "getPassword",
                            "",
                            "getJdbcUrl",
                            jdbcUrl() + "?currentSchema=shop")))
                .properties("spring.datasource.hikari.maximum-pool-size=1")
                .run());
    assertLocksBeside(context.getBean(DataSource.class), context);
  }

  @Test
  void aPoolIsFoundBehindWrappers() throws SQLException {
    List<UnaryOperator<DataSource>> wrappers =
        List.of(
            LazyConnectionDataSourceProxy::new,
            TransactionAwareDataSourceProxy::new,
            pool -> (DataSource) new ProxyFactory(pool).getProxy());
    for (UnaryOperator<DataSource> wrapper : wrappers) {
      HikariDataSource pool = poolOfOne("shop");
      assertLocksBeside(pool, startOn(wrapper.apply(pool)));
    }
  }

  @Test
  void aRouterIsAskedAsOnAThreadWithoutATenant() throws SQLException {
    ThreadLocal<String> tenant = new ThreadLocal<>();
    tenant.set("tenant");
    AbstractRoutingDataSource router =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return tenant.get();
          }
        };
    HikariDataSource shop = poolOfOne("shop");
    router.setDefaultTargetDataSource(shop);
    router.setTargetDataSources(Map.of("tenant", poolOfOne("tenant")));
    assertLocksBeside(shop, startOn(router));
  }

  @Test
  void aWrapperThatChangesTheSchemaIsSharedWithAConnectionInReserve() throws SQLException {
    HikariDataSource pool = poolOfOne("shop");
    pool.setMaximumPoolSize(2);
    DataSource wrapper =
        new DelegatingDataSource(pool) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            connection.setSchema("tenant");
            return connection;
          }
        };
    var context = startOn(wrapper);
    try (Connection last = wrapper.getConnection()) {
      assertLocksIn("tenant", context);
    }
  }

  @Test
  void theApplicationsConnectionKeepsItsUncommittedSchema() throws SQLException {
    HikariDataSource pool = poolOfOne("shop");
    pool.setAutoCommit(false);
    assertLocksIn("shop", startOn(pool));
    try (Connection only = pool.getConnection()) {
      assertThat(only.getSchema()).isEqualTo("shop");
    }
  }

  @Test
  void aPoolOfMariaDbIsCopied() throws Exception {
    StoreServer mariadb = closedLater(StoreServer.start("mariadb"));
    HikariDataSource pool = poolOfOne(null);
    pool.setJdbcUrl("jdbc:mariadb://" + mariadb.address() + "/mysql");
    pool.setUsername("root");
    Locks locks = startOn(pool).getBean(Locks.class);
    try (Connection only = pool.getConnection()) {
      assertThat(locks.lock("a").tryAcquire(ContextTest.PATIENCE)).isPresent();
    }
  }

  @Test
  void theCopyFollowsRotatedCredentials() {
    admin.execute("CREATE ROLE rotated SUPERUSER LOGIN");
    HikariDataSource pool = poolOfOne("shop");
    var context = startOn(pool);
    pool.setUsername("rotated");
    pool.close();
    admin.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            + " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()");
    assertLocksIn("shop", context);
    assertThat(sessions("usename = 'rotated'")).isPositive();
  }
}
