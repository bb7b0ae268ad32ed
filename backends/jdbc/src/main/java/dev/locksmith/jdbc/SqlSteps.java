package dev.locksmith.jdbc;

import dev.locksmith.spi.StoreException;
import dev.locksmith.support.StoreFailures;
import java.sql.SQLException;

/** Runs work on the table of locks as one step: on a connection, and with its errors sorted. */
record SqlSteps(StoreFailures failures, Connections connections, TableCreation creation) {
  <T> T run(Connections.Work<T> work) throws StoreException {
    try {
      return connections.use(connection -> creation.withTable(connection, work));
    } catch (SQLException e) {
      throw SqlErrors.translate(failures, e);
    }
  }

  <T> T runUrgently(Connections.Work<T> work) throws StoreException {
    try {
      return connections.useUrgently(connection -> creation.withTable(connection, work));
    } catch (SQLException e) {
      throw SqlErrors.translate(failures, e);
    }
  }
}
