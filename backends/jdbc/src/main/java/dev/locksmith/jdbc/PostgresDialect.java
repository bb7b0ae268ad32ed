package dev.locksmith.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.Finding;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** PostgreSQL's SQL. It keeps no session state, so it works through a transaction pooler. */
final class PostgresDialect implements Dialect {
  static final String CHANNEL = "locksmith";

  /** Makes this one commit wait for the disk, even where others do not. */
  private static final String DURABLY =
      " RETURNING CASE current_setting('synchronous_commit')"
          + " WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

  private final String table;

  PostgresDialect(TableName table) {
    this.table = table.quoted("\"");
  }

  /** Encodes a name for a notification, which takes neither NUL nor every script. */
  static String payload(String name) {
    return HexFormat.of().formatHex(name.getBytes(UTF_8));
  }

  @Override
  public String table() {
    return table;
  }

  @Override
  public String now() {
    return "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
  }

  @Override
  public String readOnly() {
    return "current_setting('transaction_read_only')::boolean";
  }

  @Override
  public String forgetful() {
    return "FALSE";
  }

  @Override
  public boolean hasReaders() {
    return true;
  }

  @Override
  public String createTable() {
    return LockTable.definition(table, "bytea");
  }

  @Override
  public boolean hasTable(Connection connection) throws SQLException {
    return Sql.query(
            connection, "SELECT to_regclass(?) IS NOT NULL", row -> row.getBoolean(1), table)
        .get(0);
  }

  @Override
  public boolean update(Connection connection, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql + DURABLY)) {
      boolean changed = !Sql.rows(Sql.bind(statement, values), row -> true).isEmpty();
      // A commit that is cancelled while it awaits a standby succeeds, with only a warning.
      for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
        if ("01000".equals(w.getSQLState()) || "57P01".equals(w.getSQLState())) {
          throw new SQLException("the commit is in doubt: " + w.getMessage(), "40003");
        }
      }
      return changed;
    }
  }

  @Override
  public boolean insert(Connection connection, String sql, Object... values) throws SQLException {
    return update(connection, sql + " ON CONFLICT (name) DO NOTHING", values);
  }

  /**
   * A statement of its own, because a notifying transaction holds a server-wide lock until its
   * commit ends, and this one has no disk to wait for.
   */
  @Override
  public void announce(Connection connection, String name) throws SQLException {
    Sql.query(connection, "SELECT pg_notify(?, ?)", row -> true, CHANNEL, payload(name));
  }

  @Override
  public List<Finding> inspect(Connection connection) throws SQLException {
    return Sql.query(
            connection,
            """
            SELECT current_setting('fsync')::boolean AS fsync,
              current_setting('synchronous_commit') AS commit_level,
              current_setting('synchronous_standby_names') <> '' AS synchronous,
              EXISTS (SELECT FROM pg_stat_replication) AS replicated,
              (SELECT relpersistence = 'u' FROM pg_class WHERE oid = ?::regclass) AS unlogged""",
            this::findings,
            table)
        .get(0);
  }

  private List<Finding> findings(ResultSet settings) throws SQLException {
    List<Finding> findings = new ArrayList<>();
    if (!settings.getBoolean("fsync")) {
      findings.add(
          Finding.caution(
              "PostgreSQL has fsync off, so a power cut can lose a held lock",
              "set fsync = on in postgresql.conf"));
    }
    if (settings.getBoolean("unlogged")) {
      findings.add(
          Finding.caution(
              "the table " + table + " is unlogged, so a crash or failover frees every lock",
              "run ALTER TABLE " + table + " SET LOGGED"));
    }
    boolean waitsForStandby =
        settings.getBoolean("synchronous") && !settings.getString("commit_level").equals("local");
    if (settings.getBoolean("replicated") && !waitsForStandby) {
      findings.add(
          Finding.caution(
              "PostgreSQL does not wait for its standbys, so a failover can lose a held lock",
              "set synchronous_standby_names and synchronous_commit = on, and promote only a"
                  + " synchronous standby"));
    }
    return findings;
  }
}
