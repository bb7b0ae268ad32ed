package dev.locksmith.jdbc;

import dev.locksmith.spi.StoreException;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Lends connections in auto-commit mode. No step opens a transaction, because a client that froze
 * inside one would keep its row locked against everybody.
 */
interface Connections {
  /** What is done with a connection. */
  interface Work<T> {
    T apply(Connection connection) throws SQLException, StoreException;
  }

  <T> T use(Work<T> work) throws SQLException, StoreException;

  /** Like {@link #use}, for work that must not queue behind others. */
  default <T> T useUrgently(Work<T> work) throws SQLException, StoreException {
    return use(work);
  }

  default void close() {}
}
