package dev.locksmith.spring.connection;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The connections of the starter's locks, which come from a copy of the application's pool.
 *
 * <p>Locks in another table would exclude nobody. So the pool is looked up for each connection, in
 * case a router or a refresh has replaced it, and a copy serves only if its sessions are like those
 * that the application gets. Failing that, the locks share the application's pool.
 */
public final class LockConnections implements DataSource, AutoCloseable {
  private static final Log LOG = LogFactory.getLog(LockConnections.class);

  private static final String MYSQL_SESSION = "SELECT CURRENT_USER(), DATABASE()";
  private static final Map<String, String> SESSION_QUERIES =
      Map.of(
          "PostgreSQL",
          "SELECT current_user, current_database() || '/' || current_setting('search_path')",
          "MySQL",
          MYSQL_SESSION,
          "MariaDB",
          MYSQL_SESSION);

  private final DataSource application;

  /** For each of the application's pools, its copy, or {@link #application} if it has none. */
  private final Map<DataSource, DataSource> sources = new ConcurrentHashMap<>();

  private final List<Pools.Copy> copies = new ArrayList<>();
  private boolean closed;

  public LockConnections(DataSource application) {
    this.application = application;
  }

  @Override
  public Connection getConnection() throws SQLException {
    DataSource pool = Pools.behind(application);
    DataSource source = sources.get(pool);
    return (source == null ? choose(pool) : source).getConnection();
  }

  private synchronized DataSource choose(DataSource pool) throws SQLException {
    if (closed) {
      throw new SQLException("the locks' connections are closed");
    }
    DataSource source = sources.get(pool);
    if (source == null) {
      Pools.Copy copy = faithfulCopy(pool);
      if (copy == null) {
        LOG.warn(
            "Locks share the connections of "
                + application.getClass().getName()
                + ", which cannot be copied. Set locksmith.backend to give them their own");
      } else {
        copies.add(copy);
      }
      source = copy == null ? application : copy.source();
      sources.put(pool, source);
    }
    return source;
  }

  private Pools.@Nullable Copy faithfulCopy(DataSource pool) throws SQLException {
    Pools.Copy copy = Pools.copy(pool);
    if (copy == null) {
      return null;
    }
    boolean faithful = false;
    try {
      faithful = session(application).equals(sessionOfCopy(copy));
      return faithful ? copy : null;
    } finally {
      if (!faithful) {
        copy.close();
      }
    }
  }

  /** A copy cannot connect if the credentials come from a wrapper, or the database is full. */
  private static List<@Nullable String> sessionOfCopy(Pools.Copy copy) {
    try {
      return session(copy.source());
    } catch (SQLException | RuntimeException e) {
      LOG.warn("A copy of the pool could not connect: " + e.getMessage());
      return List.of();
    }
  }

  /** Returns all that decides which table a name stands for. A wrapper may change any of it. */
  private static List<@Nullable String> session(DataSource source) throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      DatabaseMetaData database = connection.getMetaData();
      List<@Nullable String> session = new ArrayList<>();
      session.add(database.getURL());
      String query = SESSION_QUERIES.get(database.getDatabaseProductName());
      if (query != null) {
        try (ResultSet row = statement.executeQuery(query)) {
          row.next();
          session.add(row.getString(1));
          session.add(row.getString(2));
        }
      } else {
        session.add(database.getUserName());
        session.add(connection.getCatalog());
        session.add(connection.getSchema());
      }
      if (!connection.getAutoCommit()) {
        // The pool's rollback would undo a SET that the pool itself left uncommitted.
        connection.commit();
      }
      return session;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    copies.forEach(Pools.Copy::close);
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter writer) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public int getLoginTimeout() {
    return 0;
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
