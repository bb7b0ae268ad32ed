package dev.locksmith.jdbc;

import dev.locksmith.Finding;
import dev.locksmith.recordlocks.RecordLocks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.support.StoreFailures;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Opens the kind of store that a database needs: a table of locks, or locks on records. */
final class SqlStores {
  private SqlStores() {}

  /** Takes over the connections, and closes them if it fails. */
  static BlockingStore open(
      StoreFailures failures,
      Connections connections,
      TableName name,
      ReleaseListener releases,
      StoreSettings settings)
      throws StoreException {
    Optional<RecordDialect> other;
    try {
      other = connections.use(connection -> otherDialect(connection, name.ofRecords()));
    } catch (SQLException e) {
      connections.close();
      throw SqlErrors.translate(failures, e);
    } catch (StoreException | RuntimeException e) {
      connections.close();
      // H2's metadata calls throw unchecked when the connection breaks.
      if (e instanceof RuntimeException && e.getCause() instanceof SQLException cause) {
        throw SqlErrors.translate(failures, cause);
      }
      throw e;
    }
    if (other.isEmpty()) {
      return SqlStore.open(failures, connections, name, releases, settings);
    }
    releases.close();
    return onRecords(failures, connections, other.get(), settings);
  }

  static BlockingStore onRecords(
      StoreFailures failures,
      Connections connections,
      RecordDialect dialect,
      StoreSettings settings)
      throws StoreException {
    return RecordLocks.on(new SqlRecords(failures, connections, dialect), failures.store())
        .inspecting(() -> findings(failures, connections, dialect))
        .longestPause(Duration.ZERO)
        .closing(connections::close)
        .open(settings);
  }

  private static Optional<RecordDialect> otherDialect(Connection connection, TableName table)
      throws SQLException, StoreException {
    Optional<OtherDatabase> database = OtherDatabase.behind(connection);
    if (database.isEmpty()) {
      return Optional.empty();
    }
    OtherSqlSettings.requireShared(database.get(), connection);
    OtherSqlSettings.prepareIfNew(database.get(), connection);
    return Optional.of(OtherDialect.of(database.get(), connection, table));
  }

  private static List<Finding> findings(
      StoreFailures failures, Connections connections, RecordDialect dialect)
      throws StoreException {
    try {
      return connections.use(dialect::inspect);
    } catch (SQLException e) {
      throw SqlErrors.translate(failures, e);
    }
  }
}
