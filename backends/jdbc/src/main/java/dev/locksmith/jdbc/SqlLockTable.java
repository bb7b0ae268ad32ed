package dev.locksmith.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ServerClock;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The statements on the table, which has one row for each name. Every write carries its whole
 * condition, so none depends on the isolation level or on what an earlier read saw.
 */
final class SqlLockTable {
  static final int FORMAT = 1;

  /** A name's row, if it has one, with the server's time and whether a crash can undo a commit. */
  record Snapshot(@Nullable LockRow row, long now, boolean forgetful) {
    /** Returns the time after which it is too late to grant the lock on this snapshot. */
    long latestWrite() {
      return latestWriteAfter(now);
    }
  }

  /** The server's clock must step back by more than this to lower a pruned name's token. */
  private static final Duration KEEP_IDLE_ROWS = Duration.ofMinutes(10);

  static final String FREE = "lease_ends_at <= {now} AND hold_ends_at <= {now}";
  private static final String LEASED = "name = ? AND claim = ? AND lease_ends_at > {now}";
  private static final String IDLE =
      "format = %s AND %s AND token < {now} - %s".formatted(FORMAT, FREE, micros(KEEP_IDLE_ROWS));

  private final Dialect dialect;
  private final StoreSettings settings;
  private final ServerClock clock;
  private final Regrant regrant = new Regrant();
  private final String readSql;

  SqlLockTable(Dialect dialect, StoreSettings settings, ServerClock clock) {
    this.dialect = dialect;
    this.settings = settings;
    this.clock = clock;
    // The second branch answers when there is no row. An outer join would do too, but costs MySQL
    // a temporary table.
    String read =
        "SELECT %1$s, %3$s FROM {table} WHERE name = ? UNION ALL SELECT %2$s, %3$s"
            .formatted(
                LockRow.COLUMNS,
                LockRow.COLUMNS.replaceAll("\\w+", "NULL"),
                "{now} AS server_time, %s AS is_replica, %s AS is_forgetful"
                    .formatted(dialect.readOnly(), dialect.forgetful()));
    readSql = dialect.expand(read);
  }

  /** Names and owners are bytes, which no collation folds and no encoding refuses. */
  static String columns(Dialect dialect) {
    return ("name %1$s PRIMARY KEY, format smallint NOT NULL,"
            + " claim varchar(36) NOT NULL, owner %1$s NOT NULL, token bigint NOT NULL,"
            + " granted_at bigint NOT NULL, lease_ends_at bigint NOT NULL,"
            + " hold_ends_at bigint NOT NULL, revoked boolean NOT NULL")
        .formatted(dialect.bytesType(254));
  }

  /** Reads only the server's time and state, since no lock has an empty name. */
  Snapshot readServer(Connection connection) throws SQLException, StoreException {
    return read(connection, "");
  }

  /** Fails on a replica, whose answer may be stale. */
  Snapshot read(Connection connection, String name) throws SQLException, StoreException {
    return read(connection, RowKeys.ofLock(name));
  }

  Snapshot read(Connection connection, byte[] key) throws SQLException, StoreException {
    long sent = System.nanoTime();
    List<Snapshot> answers = Sql.query(connection, readSql, SqlLockTable::snapshot, (Object) key);
    Snapshot snapshot =
        answers.stream().filter(answer -> answer.row() != null).findAny().orElse(answers.get(0));
    observeClock(snapshot.now(), sent);
    if (snapshot.row() != null) {
      requireKnownFormat(snapshot.row());
    }
    return snapshot;
  }

  private static Snapshot snapshot(ResultSet row) throws SQLException {
    Dialect.requirePrimary(row);
    return new Snapshot(
        row.getBytes("name") == null ? null : LockRow.read(row),
        row.getLong("server_time"),
        row.getBoolean("is_forgetful"));
  }

  /** Notes the time in the answer to a statement that was sent at that {@code nanoTime}. */
  void observeClock(long serverTime, long sentNanos) {
    clock.observe(serverTime, sentNanos);
    regrant.observe(serverTime, sentNanos);
  }

  /** See {@link ServerClock#steadyTime}. */
  long steadyTime() {
    return clock.steadyTime();
  }

  Regrant regrant() {
    return regrant;
  }

  /** Returns the first taken rows, in order, from one key up to another. */
  List<LockRow> taken(Connection connection, byte[] from, byte[] before, int most)
      throws SQLException, StoreException {
    String sql =
        ("SELECT %s, {now} AS server_time FROM {table} WHERE name >= ? AND name < ? AND NOT (%s)"
                + " ORDER BY name LIMIT %s")
            .formatted(LockRow.COLUMNS, FREE, most);
    List<LockRow> rows = Sql.query(connection, dialect.expand(sql), LockRow::read, from, before);
    for (LockRow row : rows) {
      requireKnownFormat(row);
    }
    return rows;
  }

  /**
   * Grants a lock that was read as free, unless a rival came first. A statement that arrives after
   * its sender has given up grants nothing: it would strand the lock, or revive a pruned token.
   */
  OptionalLong grant(Connection connection, Claim claim, Snapshot seen) throws SQLException {
    LockRow row = seen.row();
    long token = row == null ? seen.now() : Math.max(row.token() + 1, seen.now());
    long latest = seen.latestWrite();
    byte[] name = RowKeys.of(claim);
    byte[] owner = bytes(settings.owner());
    long ttl = micros(settings.ttl());
    boolean granted;
    if (row == null) {
      String sql =
          "INSERT INTO {table} ("
              + LockRow.COLUMNS
              + ")"
              + " SELECT ?, ?, ?, ?, ?, {now}, {now} + ?, 0, FALSE"
              + dialect.fromNoTable()
              + " WHERE {now} < ?";
      granted =
          dialect.insert(
              connection, dialect.expand(sql), name, FORMAT, claim.id(), owner, token, ttl, latest);
    } else {
      String sql =
          "UPDATE {table} SET claim = ?, owner = ?, token = ?, granted_at = {now},"
              + " lease_ends_at = {now} + ?, hold_ends_at = 0, revoked = FALSE"
              + " WHERE name = ? AND token = ? AND {now} < ? AND "
              + FREE;
      granted = update(connection, sql, claim.id(), owner, token, ttl, name, row.token(), latest);
    }
    return granted ? OptionalLong.of(token) : OptionalLong.empty();
  }

  boolean renew(Connection connection, Claim claim) throws SQLException {
    // Renewals may overtake each other, and some drivers count only rows that really change.
    return update(
        connection,
        "UPDATE {table} SET lease_ends_at = GREATEST(lease_ends_at + 1, {now} + ?)"
            + " WHERE NOT revoked AND "
            + LEASED,
        micros(settings.ttl()),
        RowKeys.of(claim),
        claim.id());
  }

  boolean hold(Connection connection, Claim claim, Duration time) throws SQLException {
    return update(
        connection,
        "UPDATE {table} SET hold_ends_at = {now} + ? WHERE NOT revoked AND " + LEASED,
        micros(time),
        RowKeys.of(claim),
        claim.id());
  }

  boolean release(Connection connection, Claim claim) throws SQLException {
    // The end is 0, not now: in MySQL, a renewal that began a moment ago would find the lease live.
    return update(
        connection,
        "UPDATE {table} SET lease_ends_at = 0 WHERE " + LEASED,
        RowKeys.of(claim),
        claim.id());
  }

  boolean revoke(Connection connection, String name, long token) throws SQLException {
    return update(
        connection,
        "UPDATE {table} SET revoked = TRUE, hold_ends_at = 0 WHERE name = ? AND token = ?",
        RowKeys.ofLock(name),
        token);
  }

  /** Deletes some idle rows whose names come after the given one, and returns those names. */
  List<byte[]> prune(Connection connection, byte[] after, int most) throws SQLException {
    String over = IDLE + " AND lease_ends_at <= " + clock.steadyTime();
    String idle = dialect.hasReaders() ? over + " AND " + ReaderRows.NONE_LEFT : over;
    String from = dialect.hasReaders() ? "FROM {table} own" : "FROM {table}";
    // The rows are found first, because a scanning DELETE would lock every row in MySQL.
    List<byte[]> names =
        Sql.query(
            connection,
            dialect.expand(
                "SELECT name " + from + " WHERE name > ? AND " + idle + " ORDER BY name LIMIT ?"),
            row -> row.getBytes(1),
            after,
            most);
    if (!names.isEmpty()) {
      String slots = String.join(", ", Collections.nCopies(names.size(), "?"));
      Sql.update(
          connection,
          dialect.expand("DELETE " + from + " WHERE name IN (" + slots + ") AND " + idle),
          names.toArray());
    }
    return names;
  }

  private void requireKnownFormat(LockRow row) throws StoreException {
    if (row.format() != FORMAT) {
      throw StoreException.newerFormat(
          "a lock in format %d in the table %s".formatted(row.format(), dialect.table()));
    }
  }

  private boolean update(Connection connection, String sql, Object... values) throws SQLException {
    return dialect.update(connection, dialect.expand(sql), values);
  }

  /**
   * Returns the time after which it is too late for a grant that rests on an answer of that time.
   */
  static long latestWriteAfter(long serverTime) {
    return serverTime + micros(StoreSettings.STEP_TIMEOUT);
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static long micros(Duration time) {
    return TimeUnit.MICROSECONDS.convert(time);
  }
}
