package dev.locksmith.jdbc;

import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreSettings;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalLong;

/**
 * A {@link Regrant} in one statement. Steps are not gathered as on PostgreSQL, because an UPDATE
 * cannot skip a locked row or say which rows it changed.
 */
final class MySqlShortcuts implements Shortcuts {
  private static final int UNKNOWN_VARIABLE = 1193;

  private final SqlLockTable table;
  private final StoreSettings settings;
  private final String sql;

  private MySqlShortcuts(Dialect dialect, SqlLockTable table, StoreSettings settings) {
    this.table = table;
    this.settings = settings;
    // The answer to an UPDATE carries the argument of LAST_INSERT_ID as its generated key.
    sql =
        dialect.expand(
            ("UPDATE {table} SET claim = ?, token = LAST_INSERT_ID({now}), %s"
                    + " WHERE name = ? AND %s AND NOT %s AND NOT %s")
                .formatted(
                    Regrant.ASSIGNMENTS,
                    Regrant.CONDITION,
                    dialect.readOnly(),
                    dialect.forgetful()));
  }

  /** Gives none where the ordinary step must judge a restart, or replicas repeat statements. */
  static Shortcuts open(Connection connection, SqlLockTable table, Restarts restarts)
      throws SQLException {
    return restarts.forgetfulAtConnect() || replicasRepeatStatements(connection)
        ? NONE
        : new MySqlShortcuts(restarts.dialect(), table, restarts.settings());
  }

  /** A replica would judge the statement by its own read_only, and so miss the grant. */
  private static boolean replicasRepeatStatements(Connection connection) throws SQLException {
    try {
      return Sql.query(connection, "SELECT @@binlog_format", row -> row.getString(1))
          .contains("STATEMENT");
    } catch (SQLException e) {
      // MySQL has deprecated the variable, and will then log only rows.
      if (e.getErrorCode() == UNKNOWN_VARIABLE) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public OptionalLong regrant(Connection connection, Claim claim) throws SQLException {
    if (!table.regrant().isWorthTrying(claim)) {
      return OptionalLong.empty();
    }
    long seen = table.regrant().recentTime();
    long sent = System.nanoTime();
    try (PreparedStatement statement =
        connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS)) {
      Sql.bind(
          statement,
          claim.id(),
          SqlLockTable.bytes(settings.owner()),
          SqlLockTable.micros(settings.ttl()),
          RowKeys.of(claim),
          seen,
          SqlLockTable.latestWriteAfter(seen));
      long token = statement.executeUpdate() > 0 ? generatedKey(statement) : 0;
      if (token <= seen) {
        // If a proxy has dropped the key, the read that follows finds the grant.
        return OptionalLong.empty();
      }
      table.observeClock(token, sent);
      return OptionalLong.of(token);
    }
  }

  private static long generatedKey(Statement statement) throws SQLException {
    try (ResultSet keys = statement.getGeneratedKeys()) {
      return keys.next() ? keys.getLong(1) : 0;
    }
  }
}
