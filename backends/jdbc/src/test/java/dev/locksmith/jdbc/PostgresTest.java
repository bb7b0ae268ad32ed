package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testservers.HostsFile;
import dev.locksmith.testservers.StoreServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is particular to PostgreSQL, on a server whose commits do not wait for its log. */
class PostgresTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final String LISTENERS = "FROM pg_stat_activity WHERE query = 'LISTEN locksmith'";

  private static TestDatabase database;

  private final String table = TestDatabase.newTable();

  @BeforeAll
  static void start() throws SQLException {
    StoreServer server = StoreServer.prepare("postgres");
    server.launch(
        "--synchronous_commit=off", "--wal_writer_delay=10s", "-k", server.dir().toString());
    database = TestDatabase.on(server.awaitReady(), "postgres");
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
  class InBatches extends BatchScenarios {
    InBatches() {
      super(database);
    }
  }

  @Nested
  class AmongManyLocks extends LookupScenarios {
    AmongManyLocks() {
      super(database);
    }
  }

  @Nested
  class WithASteppingClock extends ClockStepScenarios {
    WithASteppingClock() {
      super(database);
    }
  }

  @Test
  @Tag("driver")
  void aReleaseWakesWatchersOfItsNameAlsoAfterALostConnection() throws Exception {
    ReleaseListener listener = listenerOn(StoreUri.parse(database.uri(table)));
    String name = "naïve\0'name";
    Semaphore wakes = new Semaphore(0);
    listener.watch(name, wakes::release);
    try (Locks locks = Locks.connect(database.uri(table))) {
      for (int round = 0; round < 2; round++) {
        await().atMost(PATIENCE).until(listener::ensureListening);
        database.execute("NOTIFY locksmith, 'from another program'");
        locks.lock("another").acquire().close();
        locks.lock(name).acquire().close();
        assertThat(wakes.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
        assertThat(wakes.availablePermits()).isZero();
        database.query("SELECT pg_terminate_backend(pid) " + LISTENERS);
        await()
            .atMost(PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .until(() -> !listener.ensureListening());
      }
    } finally {
      listener.close();
    }
  }

  @Test
  void aListenerWhoseConnectionWasForgottenSoonStopsClaimingToHear() throws Exception {
    try (Relay relay = Relay.to(database.server().port())) {
      StoreUri uri = StoreUri.parse(database.uri(relay.address(), table));
      ReleaseListener listener = listenerOn(uri);
      listener.watch("job", () -> {});
      try {
        await().atMost(PATIENCE).until(listener::ensureListening);
        relay.forget();
        await().atMost(Duration.ofSeconds(9)).until(() -> !listener.ensureListening());
        await().atMost(PATIENCE).until(listener::ensureListening);
      } finally {
        listener.close();
      }
    }
  }

  private static ReleaseListener listenerOn(StoreUri uri) {
    return new ReleaseListener(new PostgresNotifications(new PostgresConnector(uri)));
  }

  @Test
  void aWaiterListensUntilItsLocksIsClosed() throws Exception {
    try (Locks holder = Locks.connect(database.uri(table));
        Locks locks = Locks.connect(database.uri(table))) {
      Lease first = holder.lock("job").acquire();
      CompletableFuture<Lease> second = locks.lock("job").acquireAsync();
      await().atMost(PATIENCE).until(() -> database.query("SELECT pid " + LISTENERS).size() == 1);
      first.close();
      assertThat(second).succeedsWithin(PATIENCE);
    }
    String ours = "SELECT pid FROM pg_stat_activity WHERE application_name = 'locksmith'";
    await().atMost(Duration.ofSeconds(8)).until(() -> database.query(ours).isEmpty());
  }

  @Test
  void eightClientsBehindPgBouncerExcludeEachOther() throws Exception {
    try (StoreServer bouncer =
        StoreServer.start("pgbouncer", "" + database.server().port(), "default_pool_size = 2")) {
      AtomicInteger inside = new AtomicInteger();
      List<Long> tokens = Collections.synchronizedList(new ArrayList<>());
      Crowd.of(
          8,
          () -> {
            try (Locks locks = Locks.connect(database.uri(bouncer.address(), table))) {
              for (int i = 0; i < 15; i++) {
                try (Lease lease = locks.lock("job").tryAcquire(PATIENCE).orElseThrow()) {
                  assertThat(inside.incrementAndGet()).isOne();
                  tokens.add(lease.token());
                  Thread.sleep(5);
                  inside.decrementAndGet();
                }
              }
              return true;
            }
          });
      assertThat(tokens).hasSize(120).isSorted().doesNotHaveDuplicates();

      Connector pooled =
          new PostgresConnector(StoreUri.parse(database.uri(bouncer.address(), table)));
      try (Connection one = pooled.connect();
          Connection other = pooled.connect()) {
        for (Connection pinned : List.of(one, other)) {
          pinned.setAutoCommit(false);
          assertThat(Sql.query(pinned, "SELECT pg_listening_channels()", row -> row.getString(1)))
              .as("what the pooler's server connections listen to")
              .isEmpty();
        }
      }
    }
  }

  @Test
  void aHolderOutlastsACrashAlthoughOtherCommitsDoNot() throws Exception {
    try (Locks locks = Locks.builder(database.uri(table)).ttl(Duration.ofSeconds(60)).build()) {
      database.execute("CHECKPOINT");
      try (Lease lease = locks.lock("job").acquire()) {
        database.server().restart();
        assertThat(locks.lock("job").tryAcquire()).isEmpty();
        lease.holdFor(Duration.ZERO);
      }
    }
  }

  @Test
  @Tag("driver")
  void aGrantThatNoSynchronousStandbyHasIsNotHandedOut() throws Exception {
    try (Locks locks = Locks.connect(database.uri(table))) {
      DurabilityTest.setStandbys(database, "absent");
      try {
        assertThatThrownBy(() -> locks.lock("job").tryAcquire())
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageContaining("in doubt");
      } finally {
        DurabilityTest.setStandbys(database, "");
      }
    }
  }

  @Test
  void afterOneConnectionFallsSilentARenewalTrustsNoOlderOne() throws Exception {
    Connector connector = new PostgresConnector(StoreUri.parse(database.uri(table)));
    PooledConnections pool = new PooledConnections(connector, Duration.ofSeconds(1));
    List<Connection> old = pool.use(one -> pool.use(other -> List.of(one, other)));
    Connection next =
        pool.use(
            silent -> {
              assertThat(silent).isIn(old);
              Sql.query(silent, "SELECT pg_sleep(0.2)", row -> true);
              return pool.useUrgently(connection -> connection);
            });
    assertThat(next).isNotIn(old);
    pool.close();
    assertThat(next.isClosed()).isTrue();
  }

  @Test
  void aReadOnlyServerIsUnavailable() {
    Locks.connect(database.uri(table)).close();
    String readOnly = database.uri(table) + "&options=-c%20default_transaction_read_only=on";
    assertThatThrownBy(() -> Locks.connect(readOnly)).hasMessageContaining("need the primary");
  }

  @Test
  @Tag("driver")
  void everyFormOfUriReachesTheSameLock() {
    StoreServer server = database.server();
    try (Locks holder = Locks.connect(database.uri(table));
        Lease lease = holder.lock("job").tryAcquire().orElseThrow()) {
      for (String uri :
          List.of(
              "jdbc:postgresql://" + server.address() + "/app?user=postgres&connectTimeout=3",
              "postgres://postgres@localhost/other?dbname=app&host=127.0.0.1&port=" + server.port(),
              "postgresql+psycopg2://postgres@" + server.address() + "/app?connect_timeout=10",
              "postgis://postgres@" + server.address() + "/app?pool=5&encoding=unicode",
              "postgresql+pg8000://postgres@/app?unix_sock="
                  + server.dir().resolve(".s.PGSQL." + server.port()),
              "postgresql://postgres@/app?host=" + server.dir() + "&port=" + server.port(),
              "postgresql://postgres@127.0.0.1:"
                  + (server.port() + 1)
                  + ","
                  + server.address()
                  + "/app?timeout=5")) {
        try (Locks locks = Locks.connect(uri + "&table=public." + table)) {
          assertThat(locks.lock("job").tryAcquire()).as(uri).isEmpty();
        }
      }
    }
  }

  @Test
  @Tag("driver")
  void aNameWithADeadAddressFirstIsReached() throws Exception {
    HostsFile.map("two.test", "127.0.0.3", "127.0.0.1");
    try (Locks locks = Locks.connect(database.uri("two.test:" + database.server().port(), table))) {
      assertThat(locks.lock("job").tryAcquire()).isPresent();
    }
  }

  @Test
  @Tag("driver")
  void prismasSchemaHoldsTheTableAlsoBehindPgBouncer() throws Exception {
    database.execute("CREATE SCHEMA \"Tenant-1\"");
    try (StoreServer bouncer = StoreServer.start("pgbouncer", "" + database.server().port());
        Locks locks =
            Locks.connect(
                database.uri(bouncer.address(), table)
                    + "&schema=Tenant-1&pgbouncer=true&connection_limit=1")) {
      assertThat(locks.lock("job").tryAcquire()).isPresent();
      assertThat(database.query("SELECT token FROM \"Tenant-1\"." + table)).hasSize(1);
    }
  }

  @Test
  void inspectionNamesWhatACrashCanLose() throws SQLException {
    try (Locks locks = Locks.connect(database.uri(table))) {
      assertThat(locks.inspect())
          .singleElement()
          .extracting(Finding::remedy)
          .asString()
          .contains("fsync = on");
      database.execute("ALTER TABLE " + table + " SET UNLOGGED");
      Refusals.assertRefused(database.uri(table)).hasMessageContaining("SET LOGGED");
      database.execute(locks.inspect().get(1).remedy().replaceFirst("^run ", ""));
      assertThat(locks.inspect()).hasSize(1);
    }
  }

  @Test
  void inspectionNamesAStandbyThatIsNotWaitedFor() throws SQLException {
    String url =
        "jdbc:postgresql://"
            + database.server().address()
            + "/app?user=postgres&replication=database&assumeMinServerVersion=10&preferQueryMode=simple";
    try (Locks locks = Locks.connect(database.uri(table))) {
      try (Connection standby = DriverManager.getConnection(url)) {
        assertThat(locks.inspect()).anyMatch(finding -> finding.problem().contains("failover"));
      }
      await().atMost(PATIENCE).until(() -> locks.inspect().size() == 1);
    }
  }
}
