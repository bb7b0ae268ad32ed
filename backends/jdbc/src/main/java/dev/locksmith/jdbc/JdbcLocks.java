package dev.locksmith.jdbc;

import dev.locksmith.Locks;
import dev.locksmith.spi.Daemons;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;

/**
 * Locks in the PostgreSQL, MySQL or MariaDB database of an application's own {@link DataSource}.
 *
 * <p>Each step borrows a connection on a thread of the library, commits at once and gives the
 * connection back as it was, so a lock is never part of the caller's transaction. Leave the pool a
 * spare connection: a lease that cannot be renewed is lost. Waiters poll, and the data source is
 * never closed.
 */
public final class JdbcLocks {
  private JdbcLocks() {}

  /** Starts a connection that keeps its locks in the table {@code locksmith_locks}. */
  public static Locks.Builder builder(DataSource dataSource) {
    return builder(dataSource, TableName.DEFAULT);
  }

  /**
   * Starts a connection that keeps its locks in another table.
   *
   * @param table {@code name} or {@code schema.name}, in lower-case letters, digits and underscores
   * @throws IllegalArgumentException if the table's name is anything else
   */
  public static Locks.Builder builder(DataSource dataSource, String table) {
    Connections connections = new BorrowedConnections(Objects.requireNonNull(dataSource));
    TableName name = new TableName(table);
    return Locks.builder(settings -> openOnOwnThread(connections, name, settings));
  }

  /** On the caller's thread, a data source may hand out the caller's open transaction. */
  private static Store openOnOwnThread(
      Connections connections, TableName table, StoreSettings settings) throws StoreException {
    FutureTask<Store> opening =
        new FutureTask<>(
            () -> SqlStore.open("the database", connections, table, Releases.UNHEARD, settings));
    Daemons.start("connect", opening);
    try {
      return opening.get(2 * StoreSettings.STEP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof StoreException failure
          ? failure
          : StoreException.refusal("the data source failed: " + e.getCause(), e.getCause());
    } catch (TimeoutException e) {
      throw StoreException.outage("the data source gave no working connection in time", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.refusal("interrupted while connecting", e);
    } finally {
      opening.cancel(true);
    }
  }
}
