package dev.locksmith.jdbc;

import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * PostgreSQL's statements on readers, each of which has a row beside its lock's.
 *
 * <p>No snapshot shows rows that are yet to commit, so the lock's row orders everything. A reader
 * raises its token in the statement that adds the reader. A writer reads that token, then finds no
 * reader's row, and then writes only if the token is unchanged. Lapsed rows must be deleted first,
 * since a renewal may be about to commit.
 */
final class ReaderRows {
  /** The condition that a lock has no reader's row. Until it holds, the lock's row must stay. */
  static final String NONE_LEFT =
      "NOT EXISTS (SELECT FROM {table} reader WHERE reader.name > own.name || decode('ff', 'hex')"
          + " AND reader.name < own.name || decode('ffff', 'hex'))";

  private static final String OF_LOCK = "name > ? AND name < ?";

  private final Dialect dialect;
  private final StoreSettings settings;

  ReaderRows(Dialect dialect, StoreSettings settings) {
    this.dialect = dialect;
    this.settings = settings;
  }

  /**
   * Adds a reader, unless a writer has the lock, the reader has a row or the statement is late.
   * Readers do not fail each other, except by a serialization error.
   */
  boolean add(Connection connection, Claim claim, SqlLockTable.Snapshot seen) throws SQLException {
    String sql =
        """
        WITH turn AS (
          INSERT INTO {table} AS own (%1$s)
          SELECT ?, %2$s, '%3$s', '', {now}, 0, 0, 0, FALSE WHERE {now} < ?
          ON CONFLICT (name) DO UPDATE SET claim = excluded.claim, owner = excluded.owner,
            token = GREATEST(own.token + 1, excluded.token), lease_ends_at = 0, hold_ends_at = 0
          WHERE own.format = %2$s AND own.lease_ends_at <= {now} AND own.hold_ends_at <= {now}
          RETURNING token)
        INSERT INTO {table} (%1$s)
        SELECT ?, %2$s, ?, ?, token, {now}, {now} + ?, 0, FALSE FROM turn WHERE {now} < ?"""
            .formatted(LockRow.COLUMNS, SqlLockTable.FORMAT, LockRow.READERS);
    return dialect.insert(
        connection,
        dialect.expand(sql),
        RowKeys.ofLock(claim.name()),
        seen.latestWrite(),
        RowKeys.of(claim),
        claim.id(),
        SqlLockTable.bytes(settings.owner()),
        SqlLockTable.micros(settings.ttl()),
        seen.latestWrite());
  }

  /** Gives the standing reader with the lowest token, or else a lapsed one. */
  Optional<LockRow> first(Connection connection, String name) throws SQLException {
    String sql =
        """
        SELECT %s, server_time FROM {table}, (SELECT {now} AS server_time) clock WHERE %s
        ORDER BY GREATEST(lease_ends_at, hold_ends_at) <= server_time, token LIMIT 1"""
            .formatted(LockRow.COLUMNS, OF_LOCK);
    return Sql.query(
            connection,
            dialect.expand(sql),
            LockRow::read,
            RowKeys.beforeReaders(name),
            RowKeys.afterReaders(name))
        .stream()
        .findFirst();
  }

  /** Releases a reader that has no timed hold, and says whether it did. */
  boolean remove(Connection connection, Claim claim) throws SQLException {
    String sql =
        "DELETE FROM {table} WHERE name = ? AND lease_ends_at > {now} AND hold_ends_at <= {now}";
    return dialect.update(connection, dialect.expand(sql), (Object) RowKeys.of(claim));
  }

  /** Deletes the free readers whose leases had ended by the given time. */
  void removeLapsed(Connection connection, String name, long endedBy) throws SQLException {
    String sql =
        "DELETE FROM {table} WHERE lease_ends_at <= ? AND " + OF_LOCK + " AND " + SqlLockTable.FREE;
    dialect.update(
        connection,
        dialect.expand(sql),
        endedBy,
        RowKeys.beforeReaders(name),
        RowKeys.afterReaders(name));
  }

  void revoke(Connection connection, String name, long token) throws SQLException {
    String sql =
        "UPDATE {table} SET revoked = TRUE, hold_ends_at = 0 WHERE token = ? AND " + OF_LOCK;
    dialect.update(
        connection,
        dialect.expand(sql),
        token,
        RowKeys.beforeReaders(name),
        RowKeys.afterReaders(name));
  }
}
