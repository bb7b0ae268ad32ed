package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.sqlserver.jdbc.SQLServerException;
import java.lang.reflect.Constructor;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Errors of servers that the tests cannot run, with the states that their drivers give them. */
class OtherSqlErrorsTest {
  @ParameterizedTest
  @CsvSource({
    // The number, its usual state, and its state with xopenStates=true.
    "207, S0001, 42S22, refusal",
    "208, S0002, 42S02, missing table",
    "229, S0005, 42000, refusal",
    "1205, 40001, 42000, conflict",
    "1222, S0045, 42000, outage",
    "2601, 23000, 42000, duplicate",
    "2627, 23000, 42000, duplicate",
    "4060, S0001, 08001, outage",
    "18401, S0001, 42000, outage",
    "18456, S0001, 08001, refusal",
    "18470, S0001, 42000, refusal",
    "40613, S0001, 42000, outage"
  })
  void sqlServersErrorsGoByTheirNumbers(int number, String state, String xopenState, String kind)
      throws ReflectiveOperationException {
    Constructor<SQLServerException> error =
        SQLServerException.class.getDeclaredConstructor(
            String.class, String.class, int.class, Throwable.class);
    error.setAccessible(true);
    assertThat(kindOf(error.newInstance("failed", state, number, null))).isEqualTo(kind);
    assertThat(kindOf(error.newInstance("failed", xopenState, number, null))).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 23000, duplicate",
    "942, 42000, missing table",
    "1017, 72000, refusal",
    "1031, 42000, refusal",
    "1033, 08006, outage",
    "28000, 99999, refusal",
    // In MySQL these are a conflict, a missing table and a refusal.
    "1020, 72000, outage",
    "1142, 64000, outage",
    "1130, 64000, outage"
  })
  void oraclesErrorsAreNotTakenForMySqls(int number, String state, String kind) {
    String message = "ORA-%05d: failed".formatted(number);
    assertThat(kindOf(new SQLException(message, state, number))).isEqualTo(kind);
  }

  private static String kindOf(SQLException e) {
    if (OtherSqlErrors.isDuplicateKey(e)) {
      return "duplicate";
    } else if (SqlErrors.mayBeMissingTable(e)) {
      return "missing table";
    } else if (SqlErrors.isConflict(e)) {
      return "conflict";
    }
    return SqlErrors.isRefusal(e) ? "refusal" : "outage";
  }
}
