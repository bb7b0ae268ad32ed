package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;

import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Backend;
import dev.locksmith.testkit.BackendContract;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The backend contract, and what holds for every SQL server beyond it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SqlContract extends BackendContract {
  TestDatabase database;

  abstract TestDatabase startDatabase() throws Exception;

  @BeforeAll
  void start() throws Exception {
    database = startDatabase();
  }

  @AfterAll
  void stop() {
    if (database != null) {
      database.close();
    }
  }

  @Override
  protected Backend backend() {
    return Backend.at(database.server().port(), address -> database.uri(address, TableName.DEFAULT))
        .deletingLocksBy(
            name -> database.execute("DELETE FROM locksmith_locks WHERE name = '" + name + "'"))
        .restartingBy(database.server()::restart);
  }

  @Nested
  class Rows extends RowScenarios {
    Rows() {
      super(SqlContract.this.database);
    }
  }

  @Nested
  class Cycles extends CycleScenarios {
    Cycles() {
      super(SqlContract.this.database);
    }
  }

  @Nested
  class RecordRows extends RecordRowScenarios {
    RecordRows() {
      super(SqlContract.this.database);
    }
  }

  @Nested
  class OwnDataSource extends DataSourceScenarios {
    OwnDataSource() {
      super(SqlContract.this.database);
    }
  }

  @Test
  void aUserWhoMayNotCreateTheTableIsToldWhatToRun() throws SQLException {
    database.createUser("modest", "p@ss/w+rd");
    String uri = database.uriAs("modest:p%40ss%2Fw+rd", "table=order");
    assertThatThrownBy(() -> Locks.connect(uri))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("denied")
        .satisfies(
            e ->
                database.execute(e.getMessage().substring(e.getMessage().indexOf("CREATE TABLE"))));

    String table = database.isPostgres() ? "\"order\"" : "`order`";
    database.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON " + table + " TO modest");
    try (Locks locks = Locks.connect(uri);
        Lease lease = locks.lock("job").tryAcquire().orElseThrow()) {
      assertThat(locks.list()).hasSize(1);
      assertThat(locks.inspect()).noneMatch(finding -> finding.problem().contains("table"));
    }
  }

  @Test
  void aWrongPasswordIsRefusedWithItsCause() throws SQLException {
    database.createUser("careless", "right");
    Refusals.assertRefused(database.uriAs("careless:hunter2", ""))
        .hasMessageMatching(".*(password authentication failed|Access denied).*careless.*")
        .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain("hunter2"));
  }

  @Test
  void aMissingDatabaseIsRefusedByName() {
    Refusals.assertRefused(database.uri("any").replace("/app", "/typo"))
        .hasMessageContaining("typo");
  }
}
