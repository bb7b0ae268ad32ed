package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.testkit.PlainClaim;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** PostgreSQL's batches of grants and of releases. */
abstract class BatchScenarios {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final List<String> NAMES =
      IntStream.range(0, 32).mapToObj(i -> "job \"{,\\\0" + i).toList();

  private final TestDatabase database;
  private final String table = TestDatabase.newTable();
  private CountedConnections counted;
  private Connections connections;
  private SqlStore store;

  BatchScenarios(TestDatabase database) {
    this.database = database;
  }

  @BeforeEach
  void useEachNameOnce() throws Exception {
    counted = new CountedConnections(database, table, false);
    connections = counted.pool();
    store = (SqlStore) counted.store(connections);
    for (String name : Stream.concat(NAMES.stream(), Stream.of("first", "locked")).toList()) {
      Claim claim = new PlainClaim(name);
      store.acquire(claim, false);
      store.release(claim);
    }
  }

  @AfterEach
  void disconnect() {
    store.close();
  }

  @Test
  @Tag("driver")
  void stepsThatGatherShareAStatementAndALockedRowHoldsUpNone() throws Exception {
    List<Claim> winners = NAMES.stream().<Claim>map(PlainClaim::new).toList();
    List<Claim> losers = List.of(new PlainClaim(NAMES.get(0)), new PlainClaim("locked"));
    List<Claim> all = Stream.concat(winners.stream(), losers.stream()).toList();
    try (Connection blocker = database.dataSource().getConnection()) {
      blocker.setAutoCommit(false);
      Sql.query(blocker, "SELECT FROM " + table + " WHERE name = 'locked' FOR UPDATE", row -> true);

      List<Optional<Attempt>> grants =
          inOneBatch(all, claim -> store.acquireDirectly(claim, false));
      assertThat(counted.takeCount()).isEqualTo(2);
      assertThat(grants.subList(winners.size(), all.size())).containsOnly(Optional.empty());
      for (int i = 0; i < winners.size(); i++) {
        LockInfo stored = store.grantsOf(NAMES.get(i)).get(0);
        assertThat(grants.get(i)).contains(Attempt.granted(stored.token()));
      }

      assertThat(inOneBatch(losers, store::releaseDirectly)).containsOnly(Optional.empty());
      assertThat(inOneBatch(winners, store::releaseDirectly)).containsOnly(Optional.of(true));
      assertThat(counted.takeCount()).isEqualTo(2);
      assertThat(store.list("job", null).items()).isEmpty();
    }
  }

  /** Adds the steps while the sender is busy with the answer to an earlier one. */
  private <T> List<T> inOneBatch(List<Claim> claims, Function<Claim, CompletableFuture<T>> step)
      throws Exception {
    refreshTheServersTime();
    CountDownLatch prepared = new CountDownLatch(1);
    counted.beforeNextStatement(prepared::await);
    CompletableFuture<List<CompletableFuture<T>>> steps =
        step.apply(new PlainClaim("first")).thenApply(done -> claims.stream().map(step).toList());
    prepared.countDown();
    return steps.get().stream().map(CompletableFuture::join).toList();
  }

  @Test
  void stepsBehindABatchThatHangsAreGivenBack() throws Exception {
    CountDownLatch sent = new CountDownLatch(1);
    CountDownLatch answered = new CountDownLatch(1);
    counted.beforeNextStatement(
        () -> {
          sent.countDown();
          answered.await();
        });
    CompletableFuture<?> hanging = store.releaseDirectly(new PlainClaim("first"));
    sent.await();
    try {
      assertThat(store.releaseDirectly(new PlainClaim("locked")))
          .succeedsWithin(PATIENCE)
          .isEqualTo(Optional.empty());
      assertThat(hanging).isNotDone();
    } finally {
      answered.countDown();
    }
  }

  @Test
  void bothStatementsKeepTheirPlans() throws Exception {
    for (String name : NAMES) {
      Claim claim = new PlainClaim(name);
      refreshTheServersTime();
      assertThat(store.acquireDirectly(claim, false).get()).isPresent();
      assertThat(store.releaseDirectly(claim).get()).contains(true);
    }
    String sql = "SELECT generic_plans FROM pg_prepared_statements WHERE statement LIKE '%SKIP%'";
    List<Long> usesOfAKeptPlan =
        connections.use(same -> Sql.query(same, sql, row -> row.getLong(1)));
    // The server plans the first five uses of a prepared statement, and then decides.
    assertThat(usesOfAKeptPlan).hasSize(2).allMatch(uses -> uses >= NAMES.size() - 7);
  }

  @Test
  void aGrantWaitsForTheSynchronousStandbyAndAReleaseDoesNot() throws Exception {
    Claim holder = new PlainClaim("first");
    store.acquire(holder, false);
    DurabilityTest.setStandbys(database, "absent");
    try {
      assertThat(store.releaseDirectly(holder).get()).contains(true);
      assertThatThrownBy(store.acquireDirectly(new PlainClaim("first"), false)::get)
          .hasMessageContaining("in doubt");
    } finally {
      DurabilityTest.setStandbys(database, "");
    }
  }

  private void refreshTheServersTime() throws Exception {
    store.grantsOf("first");
    counted.takeCount();
  }
}
