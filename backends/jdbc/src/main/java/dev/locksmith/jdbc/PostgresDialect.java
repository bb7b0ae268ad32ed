package dev.locksmith.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.Finding;
import dev.locksmith.spi.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** PostgreSQL's SQL. It keeps no session state, so it works through a transaction pooler. */
final class PostgresDialect implements Dialect {
  static final String CHANNEL = "locksmith";

  /**
   * After RETURNING, makes this one commit wait for the disks of the server and its synchronous
   * standbys, and warn us if it stops waiting, whatever the role, the database or the session has
   * set.
   */
  static final String DURABLY =
      "set_config('client_min_messages', 'warning', true),"
          + " CASE WHEN current_setting('synchronous_commit') <> 'remote_apply'"
          + " THEN set_config('synchronous_commit', 'on', true) END";

  private final String table;

  PostgresDialect(TableName table) {
    this.table = table.quoted("\"");
  }

  /** Encodes a name for a notification, which takes neither NUL nor every script. */
  static String payload(String name) {
    return HexFormat.of().formatHex(name.getBytes(UTF_8));
  }

  @Override
  public Dialect forTable(TableName other) {
    return new PostgresDialect(other);
  }

  @Override
  public String table() {
    return table;
  }

  @Override
  public String now() {
    // This is cheaper than extract, which works in decimals, and still has every microsecond.
    return "(date_part('epoch', clock_timestamp()) * 1000000)::bigint";
  }

  @Override
  public String readOnly() {
    return "current_setting('transaction_read_only')::boolean";
  }

  @Override
  public String forgetful() {
    return "FALSE";
  }

  /** Refuses an unlogged table. No wait would make it safe: it is empty on a promoted standby. */
  @Override
  public boolean hasForgetfulTable(Connection connection) throws SQLException, StoreException {
    if (isUnlogged(connection)) {
      throw StoreException.refusal(unlogged().problem() + ": " + unlogged().remedy(), null);
    }
    return false;
  }

  @Override
  public boolean hasReaders() {
    return true;
  }

  @Override
  public String createTable(String columns) {
    return "CREATE TABLE IF NOT EXISTS " + table + " (" + columns + ")";
  }

  @Override
  public String bytesType(int most) {
    return "bytea";
  }

  @Override
  public Optional<String> durabilityRepair(Connection connection) throws SQLException {
    return isUnlogged(connection) ? Optional.of(setLogged()) : Optional.empty();
  }

  @Override
  public boolean showsCommitsInDoubt() {
    return true;
  }

  @Override
  public boolean hasTable(Connection connection) throws SQLException {
    return Sql.query(
            connection, "SELECT to_regclass(?) IS NOT NULL", row -> row.getBoolean(1), table)
        .get(0);
  }

  @Override
  public boolean update(Connection connection, String sql, Object... values) throws SQLException {
    return !write(connection, sql + " RETURNING " + DURABLY, row -> true, values).isEmpty();
  }

  /**
   * Runs a statement that returns the rows that it changed, and fails if its commit is in doubt.
   */
  static <T> List<T> write(
      Connection connection, String sql, Sql.Reader<T> reader, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      List<T> changed = Sql.rows(Sql.bind(statement, values), reader);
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
   * Notifies in a statement of its own, because a notifying transaction holds a server-wide lock
   * until its commit ends, and this one has no disk to wait for.
   */
  @Override
  public void announce(Connection connection, String name) throws SQLException {
    Sql.query(connection, "SELECT pg_notify(?, ?)", row -> true, CHANNEL, payload(name));
  }

  @Override
  public List<Finding> inspect(Connection connection) throws SQLException {
    String sql =
        """
        SELECT current_setting('fsync')::boolean AS fsync,
          current_setting('synchronous_standby_names') <> '' AS synchronous,
          EXISTS (SELECT FROM pg_stat_replication) AS replicated""";
    List<Finding> findings = Sql.query(connection, sql, PostgresDialect::findings).get(0);
    if (isUnlogged(connection)) {
      findings.add(unlogged());
    }
    return findings;
  }

  private boolean isUnlogged(Connection connection) throws SQLException {
    String sql = "SELECT relpersistence = 'u' FROM pg_class WHERE oid = ?::regclass";
    return Sql.query(connection, sql, row -> row.getBoolean(1), table).get(0);
  }

  private Finding unlogged() {
    return Finding.caution(
        "the table " + table + " is unlogged, so a crash or failover frees every lock",
        "run " + setLogged());
  }

  private String setLogged() {
    return "ALTER TABLE " + table + " SET LOGGED";
  }

  private static List<Finding> findings(ResultSet settings) throws SQLException {
    List<Finding> findings = new ArrayList<>();
    if (!settings.getBoolean("fsync")) {
      findings.add(
          Finding.caution(
              "PostgreSQL has fsync off, so a power cut can lose a held lock",
              "set fsync = on in postgresql.conf"));
    }
    if (settings.getBoolean("replicated") && !settings.getBoolean("synchronous")) {
      findings.add(
          Finding.caution(
              "PostgreSQL does not wait for its standbys, so a failover can lose a held lock",
              "set synchronous_standby_names, and promote only a synchronous standby"));
    }
    return findings;
  }
}
