package dev.locksmith.jdbc;

import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Connections of the application's data source, which go back as they came. */
final class BorrowedConnections implements Connections {
  private interface Restoration extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private final DataSource source;

  BorrowedConnections(DataSource source) {
    this.source = source;
  }

  @Override
  public <T> T use(Work<T> work) throws SQLException, StoreException {
    try (Connection connection = source.getConnection();
        Restoration timeout = limitWaiting(connection);
        Restoration commitMode = commitAtOnce(connection)) {
      return work.apply(connection);
    }
  }

  private static Restoration limitWaiting(Connection connection) throws SQLException {
    int before = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, (int) StoreSettings.STEP_TIMEOUT.toMillis());
    return () -> connection.setNetworkTimeout(Runnable::run, before);
  }

  private static Restoration commitAtOnce(Connection connection) throws SQLException {
    if (connection.getAutoCommit()) {
      return () -> {};
    }
    connection.setAutoCommit(true);
    return () -> connection.setAutoCommit(false);
  }
}
