package dev.locksmith.jdbc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One statement for all the {@link Regrant}s that have gathered, and one for all the releases.
 *
 * <p>Both skip a row that another transaction has locked, and leave it to the ordinary step. So
 * batches cannot deadlock, and one blocked row holds up no other.
 */
final class PostgresShortcuts implements Shortcuts {
  /** The subquery hides the array's length, or the server would plan anew for each batch. */
  private static final String AMONG_NAMES = "name = ANY ((SELECT ?::bytea[])::bytea[])";

  private static final String GRANT =
      """
      UPDATE {table} SET claim = (?::text[])[array_position(?::bytea[], name)],
        token = GREATEST(token + 1, {now}), %s
      WHERE name = ANY (ARRAY(SELECT name FROM {table} WHERE %s AND %s FOR UPDATE SKIP LOCKED))
      RETURNING claim, token, {now}, %s"""
          .formatted(Regrant.ASSIGNMENTS, AMONG_NAMES, Regrant.CONDITION, PostgresDialect.DURABLY);

  /**
   * This commit waits for no disk or standby. If a crash loses it, the lease only runs out, and a
   * later grant's commit takes it along. That also keeps the notification's server-wide lock short.
   */
  private static final String RELEASE =
      """
      UPDATE {table} SET lease_ends_at = 0
      WHERE name = ANY (ARRAY(SELECT name FROM {table} WHERE %s
        AND claim = ANY ((SELECT ?::text[])::text[]) AND lease_ends_at > {now}
        FOR UPDATE SKIP LOCKED))
      RETURNING claim, token, {now}, pg_notify('%s', encode(name, 'hex')),
        set_config('synchronous_commit', 'off', true)"""
          .formatted(AMONG_NAMES, PostgresDialect.CHANNEL);

  private record ChangedRow(String claim, long token, long serverTime) {
    static ChangedRow read(ResultSet row) throws SQLException {
      return new ChangedRow(row.getString(1), row.getLong(2), row.getLong(3));
    }
  }

  private final SqlSteps steps;
  private final SqlLockTable table;
  private final SqlPruner pruner;
  private final StoreSettings settings;
  private final String grantSql;
  private final String releaseSql;
  private final ClaimBatches<Attempt> grants;
  private final ClaimBatches<Boolean> releases;

  PostgresShortcuts(SqlSteps steps, SqlLockTable table, SqlPruner pruner, Restarts restarts) {
    this.steps = steps;
    this.table = table;
    this.pruner = pruner;
    settings = restarts.settings();
    grantSql = restarts.dialect().expand(GRANT);
    releaseSql = restarts.dialect().expand(RELEASE);
    grants = new ClaimBatches<>("grant-batches", this::grant);
    releases = new ClaimBatches<>("release-batches", this::release);
  }

  @Override
  public CompletableFuture<Optional<Attempt>> acquireDirectly(Claim claim, boolean willWait) {
    return table.regrant().isWorthTrying(claim)
        ? grants.add(claim)
        : completedFuture(Optional.empty());
  }

  @Override
  public CompletableFuture<Optional<Boolean>> releaseDirectly(Claim claim) {
    return RowKeys.isReader(claim) ? completedFuture(Optional.empty()) : releases.add(claim);
  }

  @Override
  public void close() {
    grants.close();
    releases.close();
  }

  private Map<String, Attempt> grant(List<Claim> claims) throws StoreException {
    return steps.run(
        connection -> {
          Array names = namesOf(connection, claims);
          long seen = table.regrant().recentTime();
          return change(
              connection,
              grantSql,
              row -> Attempt.granted(row.token()),
              idsOf(connection, claims),
              names,
              SqlLockTable.bytes(settings.owner()),
              SqlLockTable.micros(settings.ttl()),
              names,
              seen,
              SqlLockTable.latestWriteAfter(seen));
        });
  }

  private Map<String, Boolean> release(List<Claim> claims) throws StoreException {
    return steps.run(
        connection -> {
          Map<String, Boolean> released =
              change(
                  connection,
                  releaseSql,
                  row -> true,
                  namesOf(connection, claims),
                  idsOf(connection, claims));
          if (!released.isEmpty()) {
            pruner.pruneIfDue(connection);
          }
          return released;
        });
  }

  /** Returns an answer for the claim of each row that the statement has changed. */
  private <T> Map<String, T> change(
      Connection connection, String sql, Function<ChangedRow, T> answer, Object... values)
      throws SQLException {
    Map<String, T> answers = new HashMap<>();
    long sent = System.nanoTime();
    try {
      for (ChangedRow row : PostgresDialect.write(connection, sql, ChangedRow::read, values)) {
        answers.put(row.claim(), answer.apply(row));
        table.observeClock(row.serverTime(), sent);
      }
    } catch (SQLException e) {
      if (!SqlErrors.isConflict(e)) {
        throw e;
      }
    }
    return answers;
  }

  private static Array namesOf(Connection connection, List<Claim> claims) throws SQLException {
    return connection.createArrayOf(
        "bytea", claims.stream().map(RowKeys::of).toArray(byte[][]::new));
  }

  private static Array idsOf(Connection connection, List<Claim> claims) throws SQLException {
    return connection.createArrayOf("text", claims.stream().map(Claim::id).toArray(String[]::new));
  }
}
