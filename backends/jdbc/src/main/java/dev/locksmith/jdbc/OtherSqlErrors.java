package dev.locksmith.jdbc;

import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Sorts the errors of H2, SQLite, SQL Server and Oracle where their SQLSTATE does not. Their
 * numbers overlap, so each is known by its driver's state or by the code that starts its message.
 */
final class OtherSqlErrors {
  /** H2's for a wrong URL or setting, a missing database or schema, and missing rights. */
  private static final Set<String> H2_REFUSALS =
      Set.of("90011", "90040", "90046", "90079", "90096", "90097", "90113", "90146", "90149");

  /**
   * SQL Server's for a missing column, rights or schema, and for a failed login. A database that
   * cannot be opened (4060) is not among them: Microsoft lists that error as transient.
   */
  private static final Set<Integer> SQL_SERVER_REFUSALS =
      Set.of(207, 229, 230, 262, 2760, 18452, 18456, 18470, 18486, 18487, 18488);

  private static final int SQL_SERVER_DEADLOCK = 1205;

  /** Oracle's for wrong credentials, no right to log in, and a locked or expired account. */
  private static final Pattern CODED_REFUSAL =
      Pattern.compile(
          "ORA-(01017|01045|28000|28001)|\\[SQLITE_(CANTOPEN|READONLY|NOTADB|PERM)"
              + "|path to '.*' does not exist");

  private static final Pattern CODED_MISSING_TABLE =
      Pattern.compile("ORA-00942|\\[SQLITE_ERROR\\].*no such table");
  private static final Pattern CODED_DUPLICATE =
      Pattern.compile("ORA-00001|\\[SQLITE_CONSTRAINT_(PRIMARYKEY|UNIQUE)");

  private OtherSqlErrors() {}

  static boolean isRefusal(SQLException e) {
    return H2_REFUSALS.contains(SqlErrors.state(e))
        || (isFromSqlServer(e) && SQL_SERVER_REFUSALS.contains(e.getErrorCode()))
        || startsWith(CODED_REFUSAL, e);
  }

  static boolean isDeadlock(SQLException e) {
    return isFromSqlServer(e) && e.getErrorCode() == SQL_SERVER_DEADLOCK;
  }

  static boolean isMissingTable(SQLException e) {
    return SqlErrors.state(e).matches("42S0[34]")
        || (isFromSqlServer(e) && e.getErrorCode() == 208)
        || startsWith(CODED_MISSING_TABLE, e);
  }

  static boolean isDuplicateKey(SQLException e) {
    return SqlErrors.state(e).equals("23505")
        || (isFromSqlServer(e) && (e.getErrorCode() == 2627 || e.getErrorCode() == 2601))
        || startsWith(CODED_DUPLICATE, e);
  }

  static boolean isFromOracle(SQLException e) {
    return String.valueOf(e.getMessage()).startsWith("ORA-");
  }

  static boolean isFromSqlServer(SQLException e) {
    return e.getClass().getName().startsWith("com.microsoft.sqlserver.");
  }

  private static boolean startsWith(Pattern code, SQLException e) {
    return code.matcher(String.valueOf(e.getMessage())).lookingAt();
  }
}
