package dev.locksmith.jdbc;

import static dev.locksmith.jdbc.RecordRowScenarios.KEY;
import static dev.locksmith.jdbc.RecordRowScenarios.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testservers.HostsFile;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.mariadb.jdbc.MariaDbDataSource;

/** What is particular to MySQL and MariaDB, on the one that starts quickly. */
class MariaDbTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private static TestDatabase database;

  private final String table = TestDatabase.newTable();

  @BeforeAll
  static void start() throws SQLException {
    database = TestDatabase.start("mariadb");
  }

  @AfterAll
  static void stop() {
    if (database != null) {
      database.close();
    }
  }

  @Nested
  class OnAPool extends PoolScenarios {
    OnAPool() {
      super(database);
    }
  }

  @Nested
  class AmongManyLocks extends LookupScenarios {
    AmongManyLocks() {
      super(database);
    }
  }

  @Test
  void aServerThatMayHaveLostCommitsGrantsNothingForTenSeconds() throws SQLException {
    try (TestDatabase hasty =
            TestDatabase.start("mariadb", "--innodb-flush-log-at-trx-commit=0", "--log-bin=log");
        Locks locks = Locks.builder(hasty.uri(table)).ttl(MINUTE).build()) {
      assertThat(locks.ttl()).isEqualTo(Duration.ofSeconds(10));
      assertThat(locks.lock("job").tryAcquire()).isPresent();
      String uptime =
          "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'UPTIME'";
      assertThat(Integer.parseInt(hasty.query(uptime).get(0))).isGreaterThanOrEqualTo(10);
      assertThat(locks.inspect())
          .extracting(Finding::remedy)
          .hasSize(3)
          .contains("set innodb_flush_log_at_trx_commit = 1", "set sync_binlog = 1");

      hasty.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 1");
      assertThat(ttlInForce(hasty.uri(table))).as("by the binary log").hasSeconds(10);
      assertThat(ttlInForce(hasty.uri(table) + "&max-ttl=30s")).hasSeconds(30);
      hasty.execute("SET GLOBAL sync_binlog = 1");
      assertThat(ttlInForce(hasty.uri(table))).isEqualTo(MINUTE);
      hasty.execute("ALTER TABLE " + table + " ENGINE=MEMORY");
      assertThat(ttlInForce(hasty.uri(table))).as("by the table").hasSeconds(10);
    }
  }

  private static Duration ttlInForce(String uri) {
    try (Locks locks = Locks.builder(uri).ttl(MINUTE).build()) {
      return locks.ttl();
    }
  }

  @Test
  void aLongTtlIsRefusedOnceTheServerStopsWaitingForItsDisk() throws Exception {
    try (Locks locks = Locks.builder(database.uri(table)).ttl(MINUTE).build()) {
      CycleScenarios.use(locks, "job");
      database.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 2");
      try {
        assertThatThrownBy(() -> locks.lock("job").tryAcquire())
            .hasMessageContaining("a ttl above 10 s is unsafe");
      } finally {
        database.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 1");
      }
    }
  }

  @Test
  void whereReplicasRepeatStatementsEachGrantFollowsARead() throws Exception {
    database.execute("SET GLOBAL binlog_format = STATEMENT");
    CountedConnections counted = new CountedConnections(database, table, false);
    try (Locks locks = counted.locks()) {
      CycleScenarios.use(locks, "job");
      counted.takeCount();
      CycleScenarios.use(locks, "job");
      assertThat(counted.takeCount()).isEqualTo(3);
    } finally {
      database.execute("SET GLOBAL binlog_format = DEFAULT");
    }
  }

  @Test
  void aDemotedPrimaryServesNotEvenAPrivilegedUser() throws Exception {
    try (Locks locks = Locks.builder(database.uri(table)).ttl(Duration.ofSeconds(2)).build()) {
      Lease lease = locks.lock("job").acquire();
      CycleScenarios.use(locks, "other");
      database.execute("SET GLOBAL read_only = ON");
      try {
        assertThatThrownBy(() -> locks.lock("other").tryAcquire(Duration.ofMillis(1)))
            .hasMessageContaining("need the primary");
        await().atMost(Duration.ofSeconds(20)).until(() -> !lease.isHeld());
      } finally {
        database.execute("SET GLOBAL read_only = OFF");
      }
    }
  }

  @Test
  @Tag("driver")
  void aDriverThatReconnectsDoesNotRepeatARecordsWrite() throws Exception {
    try (Relay relay = Relay.to(database.server().port());
        BlockingStore store =
            TestDatabase.open(
                new MariaDbDataSource(
                    "jdbc:mariadb:sequential://" + relay.address() + "/app?user=root"),
                table);
        Connection blocker = database.dataSource().getConnection()) {
      Records records = store.records();
      records.create(KEY, value("one"));
      Records.Entry seen = records.read(KEY).entry();
      // The row's lock holds the write back until the relay is ready to lose its reply.
      blocker.setAutoCommit(false);
      Sql.query(blocker, "SELECT name FROM " + table + "_records FOR UPDATE", row -> true);
      FutureTask<Boolean> deletion = new FutureTask<>(() -> records.delete(seen));
      new Thread(deletion).start();
      String waiting = "SELECT id FROM information_schema.processlist WHERE info LIKE '%s'";
      String sql = waiting.formatted("%DELETE FROM%") + " AND id <> CONNECTION_ID()";
      await().atMost(MINUTE).until(() -> !database.query(sql).isEmpty());
      relay.forget();
      blocker.rollback();
      String rows = "SELECT version FROM " + table + "_records";
      await().atMost(MINUTE).until(() -> database.query(rows).isEmpty());
      relay.restore();
      assertThatThrownBy(() -> deletion.get(1, TimeUnit.MINUTES))
          .cause()
          .hasMessageContaining("has reconnect")
          .matches(e -> !((StoreException) e).isRefusal(), "an outage");
    }
  }

  @Test
  @Tag("driver")
  void everyFormOfUriReachesTheSameLock() {
    String address = database.server().address();
    try (Locks holder = Locks.connect(database.uri(table));
        Lease lease = holder.lock("job").tryAcquire().orElseThrow()) {
      for (String uri :
          List.of(
              "mariadb://root@" + address + "/app?timeout=5",
              "jdbc:mysql://" + address + "/app?user=root&serverTimezone=UTC",
              "mysql://root@tcp(" + address + ")/app?parseTime=true&tls=preferred",
              "mysql+pymysql://root@" + address + "/app?charset=utf8mb4",
              "mysql2://root@" + address + "/app?reconnect=true&pool=5&encoding=utf8mb4",
              "jdbc:mariadb://" + address + "/mysql?user=root",
              "mysql://root@localhost/app?unix_socket=" + database.server().dir() + "/s.sock")) {
        try (Locks locks = Locks.connect(uri + "&table=app." + table)) {
          assertThat(locks.lock("job").tryAcquire()).as(uri).isEmpty();
        }
      }
    }
  }

  @Test
  @Tag("driver")
  void aNameWithADeadAddressFirstIsReached() throws Exception {
    HostsFile.map("two.test", "127.0.0.3", "127.0.0.1");
    String uri = "mysql://root@two.test:" + database.server().port() + "/app?table=" + table;
    try (Locks locks = Locks.connect(uri)) {
      assertThat(locks.lock("job").tryAcquire()).isPresent();
    }
  }

  @Test
  @Tag("driver")
  void tlsThatIsAskedForIsNeverDropped() {
    for (String option :
        List.of(
            "useSSL=true",
            "requireSSL=true",
            "ssl=true",
            "ssl-mode=REQUIRED",
            "tls=skip-verify",
            "sslaccept=strict",
            "ssl={\"rejectUnauthorized\":false}")) {
      Refusals.assertRefused(database.uriAs("root", option))
          .hasMessageContaining("ssl not enabled");
    }
  }

  @Test
  @Tag("driver")
  void inspectionNamesATableThatForgets() throws SQLException {
    try (Locks locks = Locks.connect(database.uri(table))) {
      assertThat(locks.inspect()).isEmpty();
      database.execute("ALTER TABLE " + table + " ENGINE=MEMORY");
      database.execute(locks.inspect().get(0).remedy().replaceFirst("^run ", ""));
      assertThat(locks.inspect()).isEmpty();
    }
  }
}
