package dev.locksmith.jdbc;

import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Causes;
import dev.locksmith.support.StoreFailures;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Sorts errors by PostgreSQL's SQLSTATE or MySQL's number. PostgreSQL's number is always 0. {@link
 * OtherSqlErrors} knows those of the other databases.
 */
final class SqlErrors {
  static final String READ_ONLY = "25006";
  static final String CONFLICT = "40001";
  static final String MYSQL_HAS_NO_TLS = "ssl not enabled";

  /** MySQL's errors for a read-only table, and for read_only and innodb_read_only. */
  private static final Set<Integer> READ_ONLY_NUMBERS = Set.of(1036, 1290, 1836, 1874);

  private static final Set<String> CONFLICT_STATES = Set.of(CONFLICT, "40P01");

  /** MySQL's errors for a changed snapshot and a deadlock. */
  private static final Set<Integer> CONFLICT_NUMBERS = Set.of(1020, 1213);

  /**
   * These classes mean bad credentials, no such database or schema, or missing rights or columns.
   */
  private static final Set<String> REFUSAL_CLASSES = Set.of("28", "3D", "3F", "42");

  /** MySQL's errors for a barred host, an expired password, missing TLS and a locked account. */
  private static final Set<Integer> REFUSAL_NUMBERS = Set.of(1130, 1820, 1862, 3118, 3159, 4151);

  /** Reaching a limit on one user's connections is an outage, although its class is 42. */
  private static final Set<Integer> OVERLOAD_NUMBERS = Set.of(1203, 1226);

  /** PgBouncer and the drivers report these with the same state as a broken connection. */
  private static final Pattern REFUSAL_TEXT =
      Pattern.compile(
          "authentication failed|no password was provided|no such database|could not be verified"
              + "|hostname verification failed|does not support SSL|"
              + MYSQL_HAS_NO_TLS
              + "|root certificate file|public key is not available|Self signed certificates");

  private SqlErrors() {}

  /** Says whether the statement lost a race, and so changed nothing. */
  static boolean isConflict(SQLException e) {
    return CONFLICT_STATES.contains(state(e))
        || CONFLICT_NUMBERS.contains(mysqlNumber(e))
        || OtherSqlErrors.isDeadlock(e);
  }

  /** Says whether the server takes no writes, as a replica does. */
  static boolean isReadOnly(SQLException e) {
    return state(e).equals(READ_ONLY) || READ_ONLY_NUMBERS.contains(mysqlNumber(e));
  }

  /** Tells a failure to reach the database from a pool's own timeout, which has no such cause. */
  static boolean isFromDriver(Exception e) {
    return Causes.chain(e).stream()
        .anyMatch(
            cause ->
                cause instanceof IOException
                    || (cause instanceof SQLException sql && !state(sql).isEmpty()));
  }

  static SQLException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new SQLException("interrupted while waiting for a connection", e);
  }

  /** MySQL tells a user without rights on a table only that, whether or not it exists. */
  static boolean mayBeMissingTable(SQLException e) {
    return state(e).equals("42P01")
        || state(e).equals("42S02")
        || mysqlNumber(e) == 1142
        || OtherSqlErrors.isMissingTable(e);
  }

  static boolean isRefusal(SQLException e) {
    return hasRefusalClass(e)
        || REFUSAL_NUMBERS.contains(mysqlNumber(e))
        || OtherSqlErrors.isRefusal(e)
        || REFUSAL_TEXT.matcher(describe(e)).find();
  }

  /** With {@code xopenStates=true}, SQL Server's driver gives nearly every error the class 42. */
  private static boolean hasRefusalClass(SQLException e) {
    return REFUSAL_CLASSES.stream().anyMatch(state(e)::startsWith)
        && !OVERLOAD_NUMBERS.contains(mysqlNumber(e))
        && !OtherSqlErrors.isFromSqlServer(e);
  }

  /** SQL Server and Oracle use MySQL's numbers for other things. */
  private static int mysqlNumber(SQLException e) {
    return OtherSqlErrors.isFromSqlServer(e) || OtherSqlErrors.isFromOracle(e)
        ? 0
        : e.getErrorCode();
  }

  static StoreException translate(StoreFailures failures, SQLException e) {
    return failures.classify(e, anyCause -> isRefusal(e));
  }

  /** Gives one line, with the root cause where the driver's own words leave it out. */
  static String describe(SQLException e) {
    Throwable root = Causes.root(e);
    String text = firstLine(e);
    return text.contains(firstLine(root)) ? text : text + " (" + firstLine(root) + ")";
  }

  private static String firstLine(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), "")
        .lines()
        .findFirst()
        .orElse(failure.getClass().getSimpleName());
  }

  static String state(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "");
  }
}
