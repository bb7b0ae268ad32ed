package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Sets of locks. */
final class LockAllScenarios extends Stage {
  private final String first = name + "-1";
  private final String last = name + "-2";

  @Scenario
  void itTakesAllOrNone() throws Exception {
    Locks a = client(LONG_TTL);
    Lease obstacle = take(a.lock(last));
    assertThat(a.lockAll(last, first).holdAtLeast(HOUR).tryAcquire()).isEmpty();
    Lease earlier = take(a.lock(first));
    earlier.close();

    CompletableFuture<Lease> cancelled = a.lockAll(last, first).acquireAsync();
    sleep(MOMENT);
    cancelled.cancel(true);
    takeWithin(PROMPTLY, a.lock(first)).close();

    obstacle.close();
    Lease both = takeWithin(PROMPTLY, a.lockAll(last, first, last));
    assertThat(both.tokenOf(first)).isGreaterThan(earlier.token());
    assertThat(both.tokenOf(last)).isGreaterThan(obstacle.token());
    assertThat(a.lock(first).tryAcquire()).isEmpty();
    assertThat(a.lock(last).tryAcquire()).isEmpty();
    both.close();
    take(a.lockAll(first, last));
  }

  @Scenario
  void losingOneLosesTheLease() throws Exception {
    Locks a = client();
    Lease both = take(a.lockAll(first, last).holdAtLeast(HOUR));
    AtomicInteger losses = countLosses(both);
    assertThat(client(LONG_TTL).evict(last)).isTrue();
    assertThat(both.isHeld()).isFalse();
    awaitThat("the holder hears", PROMPTLY, () -> losses.get() == 1);
    assertCloseReportsLoss(both);
    assertThat(client(LONG_TTL).lock(first).tryAcquire()).as("the other's timed hold").isEmpty();
  }

  @Scenario
  void itsCapRunsFromWhenItHasAll() throws Exception {
    Locks a = client(LONG_TTL);
    Duration cap = Duration.ofSeconds(1);
    Lease obstacle = take(a.lock(last));
    CompletableFuture<Lease> waiting = a.lockAll(first, last).holdAtMost(cap).acquireAsync();
    sleep(cap.multipliedBy(2));
    long freed = System.nanoTime();
    obstacle.close();
    Lease both = within(PROMPTLY, waiting);
    awaitThat("the cap runs out", PROMPTLY, () -> !both.isHeld());
    assertThat(since(freed)).isGreaterThanOrEqualTo(cap);
  }

  @Scenario(pace = Pace.BUSY)
  void noOrderOfNamesDeadlocks() throws Exception {
    Locks a = client(LONG_TTL);
    AtomicInteger rivals = new AtomicInteger();
    AtomicInteger inside = new AtomicInteger();
    together(
        3,
        () -> {
          // Any two of these pairs share a name, and together they form a circle.
          List<String> ring = new ArrayList<>(List.of(first, last, name));
          Collections.rotate(ring, rivals.getAndIncrement());
          for (int turn = 0; turn < 5; turn++) {
            try (Lease lease = takeWithin(EVENTUALLY, a.lockAll(ring.subList(0, 2)))) {
              assertThat(inside.incrementAndGet()).isOne();
              sleep(Duration.ofMillis(5));
              inside.decrementAndGet();
            }
          }
          return true;
        });
  }
}
