package dev.locksmith.spring.connection;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.ConnectionFactory;
import org.apache.commons.dbcp2.PoolableConnectionFactory;
import org.apache.commons.logging.LogFactory;
import org.apache.tomcat.jdbc.pool.PoolProperties;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;

/**
 * Finds and copies the pools that Boot sets up: HikariCP, Tomcat's and DBCP. A copy connects as its
 * original does, and is small. It reports no leak, since the locks keep one connection in reserve.
 */
final class Pools {
  private static final int SIZE = 4;

  /** How long a connection that has been idle may take to prove itself. */
  private static final Duration PROOF = Duration.ofSeconds(1);

  private static final String HIKARI = "com.zaxxer.hikari.HikariDataSource";
  private static final String TOMCAT = "org.apache.tomcat.jdbc.pool.DataSource";
  private static final String DBCP = "org.apache.commons.dbcp2.BasicDataSource";

  private static final List<Class<?>> KNOWN =
      Stream.of(HIKARI, TOMCAT, DBCP)
          .filter(name -> ClassUtils.isPresent(name, Pools.class.getClassLoader()))
          .<Class<?>>map(name -> ClassUtils.resolveClassName(name, Pools.class.getClassLoader()))
          .toList();

  record Copy(DataSource source, AutoCloseable closer) {
    void close() {
      try {
        closer.close();
      } catch (Exception e) {
        LogFactory.getLog(Pools.class).warn("Could not close the locks' pool: " + e.getMessage());
      }
    }
  }

  private Pools() {}

  /** Returns the known pool that would serve this thread now, or else the source itself. */
  static DataSource behind(DataSource source) throws SQLException {
    DataSource target = source instanceof Advised proxy ? targetOf(proxy) : null;
    if (target != null) {
      DataSource pool = behind(target);
      return typeOf(pool) == null ? source : pool;
    }
    if (typeOf(source) != null) {
      return source;
    }
    for (Class<?> type : KNOWN) {
      try {
        if (source.isWrapperFor(type) && source.unwrap(type) instanceof DataSource pool) {
          return pool;
        }
      } catch (SQLException | UnsupportedOperationException opaque) {
        // Many hand-written wrappers do not say what they wrap.
      }
    }
    return source;
  }

  private static @Nullable DataSource targetOf(Advised proxy) throws SQLException {
    try {
      return proxy.getTargetSource().getTarget() instanceof DataSource target ? target : null;
    } catch (Exception e) {
      throw new SQLException("the DataSource's proxy has no target: " + e.getMessage(), e);
    }
  }

  private static @Nullable Class<?> typeOf(DataSource pool) {
    return KNOWN.stream().filter(type -> type.isInstance(pool)).findAny().orElse(null);
  }

  /** Returns null for a pool of another kind. */
  static @Nullable Copy copy(DataSource pool) {
    Class<?> type = typeOf(pool);
    return switch (type == null ? "" : type.getName()) {
      case HIKARI -> Hikari.copy(pool);
      case TOMCAT -> Tomcat.copy(pool);
      case DBCP -> Dbcp.copy(pool);
      default -> null;
    };
  }

  // Each pool has a class of its own, which loads only if the application has that pool.

  private static final class Hikari {
    static Copy copy(DataSource pool) {
      HikariDataSource original = (HikariDataSource) pool;
      HikariDataSource copy =
          new HikariDataSource() {
            /** A secret store may replace them while the application runs. */
            @Override
            public Credentials getCredentials() {
              return original.getCredentials();
            }

            /** In HikariCP's legacy mode, a subclass supplies short-lived passwords here. */
            @Override
            public String getPassword() {
              return original.getPassword();
            }
          };
      original.copyStateTo(copy);
      copy.setPoolName("locksmith");
      copy.setMaximumPoolSize(SIZE);
      copy.setMinimumIdle(0);
      copy.setAutoCommit(true);
      copy.setValidationTimeout(PROOF.toMillis());
      copy.setLeakDetectionThreshold(0);
      copy.setRegisterMbeans(false);
      copy.setMetricRegistry(null);
      copy.setMetricsTrackerFactory(null);
      copy.setHealthCheckRegistry(null);
      return new Copy(copy, copy);
    }
  }

  private static final class Tomcat {
    static Copy copy(DataSource pool) {
      var original = ((org.apache.tomcat.jdbc.pool.DataSource) pool).getPoolProperties();
      PoolProperties settings = new PoolProperties();
      BeanUtils.copyProperties(original, settings);
      settings.setName("locksmith");
      settings.setMaxActive(SIZE);
      settings.setMaxIdle(SIZE);
      settings.setMinIdle(0);
      settings.setInitialSize(0);
      settings.setDefaultAutoCommit(true);
      settings.setTestOnBorrow(true);
      settings.setValidationInterval(PROOF.toMillis());
      settings.setValidationQuery(null);
      settings.setValidationQueryTimeout((int) PROOF.toSeconds());
      settings.setRemoveAbandoned(false);
      settings.setSuspectTimeout(0);
      settings.setJmxEnabled(false);
      var copy = new org.apache.tomcat.jdbc.pool.DataSource(settings);
      return new Copy(copy, () -> copy.close(true));
    }
  }

  private static final class Dbcp {
    static Copy copy(DataSource pool) {
      BasicDataSource original = (BasicDataSource) pool;
      BasicDataSource copy =
          new BasicDataSource() {
            /** The driver's properties, such as those of TLS, can be reached in no other way. */
            @Override
            protected ConnectionFactory createConnectionFactory() throws SQLException {
              original.start();
              return ((PoolableConnectionFactory) original.getConnectionPool().getFactory())
                  .getConnectionFactory();
            }
          };
      copy.setConnectionInitSqls(original.getConnectionInitSqls());
      copy.setDefaultCatalog(original.getDefaultCatalog());
      copy.setDefaultSchema(original.getDefaultSchema());
      copy.setDefaultTransactionIsolation(original.getDefaultTransactionIsolation());
      copy.setMaxConn(original.getMaxConnDuration());
      copy.setMaxTotal(SIZE);
      copy.setValidationQueryTimeout(PROOF);
      return new Copy(copy, copy);
    }
  }
}
