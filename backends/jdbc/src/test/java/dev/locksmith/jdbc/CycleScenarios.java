package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cycle costs, and what a grant without a read must leave alone. */
abstract class CycleScenarios {
  private static final int CYCLES = 50;

  /** A stall of the machine ages the server's last answer, and then costs a read. */
  private static final int STALLS = 10;

  private final TestDatabase database;
  private final String table = TestDatabase.newTable();

  CycleScenarios(TestDatabase database) {
    this.database = database;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCycleIsTwoStatements(boolean byDataSource) {
    CountedConnections counted = new CountedConnections(database, table, byDataSource);
    try (Locks locks = counted.locks()) {
      List<Long> tokens = new ArrayList<>(List.of(use(locks, "job")));
      counted.takeCount();
      for (int i = 0; i < CYCLES; i++) {
        tokens.add(use(locks, "job"));
      }
      assertThat(counted.takeCount()).isBetween(2 * CYCLES, 2 * CYCLES + STALLS);
      assertThat(tokens).isSorted().doesNotHaveDuplicates();
      try (Lease lease = locks.lock("job").tryAcquire().orElseThrow()) {
        assertThat(locks.holders("job")).singleElement().matches(it -> it.token() == lease.token());
      }
    }
  }

  @Test
  void servingOneClientsWaitersCostsNoMoreThanTheirCycles() {
    CountedConnections counted = new CountedConnections(database, table, false);
    try (Locks locks = counted.locks()) {
      use(locks, "job");
      Lease first = locks.lock("job").acquireAsync().join();
      List<CompletableFuture<Void>> waiters =
          Stream.generate(() -> locks.lock("job").acquireAsync().thenAccept(Lease::close))
              .limit(CYCLES)
              .toList();
      counted.takeCount();
      first.close();
      assertThat(waiters).allSatisfy(it -> assertThat(it).succeedsWithin(Duration.ofMinutes(1)));
      assertThat(counted.takeCount()).isBetween(2 * CYCLES, 2 * CYCLES + STALLS);
    }
  }

  /** Otherwise a try that was given up for lost could land after its claim's release. */
  @Test
  void aGrantWithoutAReadChangesNoRowThatWasGrantedSinceItWasSent() {
    CountedConnections counted = new CountedConnections(database, table, false);
    try (Locks locks = counted.locks();
        Locks rival = Locks.connect(database.uri(table))) {
      use(rival, "job");
      use(locks, "job");
      counted.takeCount();
      counted.beforeNextStatement(() -> use(rival, "job"));
      assertThat(locks.lock("job").tryAcquire()).isPresent();
      assertThat(counted.takeCount()).as("a read must follow").isGreaterThan(1);
    }
  }

  @Test
  void aGrantWithoutAReadTakesNoRowThatIsHeldOrOfANewerFormat() throws Exception {
    try (Locks locks = Locks.connect(database.uri(table))) {
      database.execute(
          """
          INSERT INTO %s VALUES ('leased', 1, 'a', 'host:1', 42, 0, 4102444800000000, 0, FALSE),
            ('held', 1, 'b', 'host:1', 42, 0, 0, 4102444800000000, FALSE),
            ('newer', 2, 'c', 'host:1', 42, 0, 0, 0, FALSE)"""
              .formatted(table));
      use(locks, "gives-the-servers-time");
      assertThat(locks.lock("leased").tryAcquire()).isEmpty();
      assertThat(locks.lock("held").tryAcquire()).isEmpty();
      assertThatThrownBy(locks.lock("newer")::tryAcquire).hasMessageContaining("format 2");
    }
  }

  static long use(Locks locks, String name) {
    try (Lease lease = locks.lock(name).tryAcquire().orElseThrow()) {
      return lease.token();
    }
  }
}
