package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Many callers of one client on one lock. */
final class CrowdScenarios extends Stage {
  private static final Duration WATCHED = Duration.ofSeconds(3);

  private int crowd() {
    return Math.min(200, Math.max(30, backend.manyNames / 5));
  }

  @Scenario(pace = Pace.BUSY)
  void aCrowdWaitsAsQuietlyAsOneAndIsServedInOrder() throws Exception {
    Locks a = client(LONG_TTL);
    Unlucky b = unluckyClient(LONG_TTL);
    Lease held = take(a);
    List<CompletableFuture<Lease>> queue = new ArrayList<>();
    queue.add(b.locks().lock(name).acquireAsync());
    awaitWaiters(1, a);
    long ofOne = requestsWhileWatched(b);
    while (queue.size() < crowd()) {
      queue.add(b.locks().lock(name).acquireAsync());
    }
    awaitWaiters(queue.size(), a);
    assertThat(requestsWhileWatched(b)).as("the requests of a crowd").isLessThan(2 * ofOne + 20);
    take(b.locks().lock(name + "-other")).close();
    for (CompletableFuture<Lease> next : queue) {
      held.close();
      held = within(PROMPTLY, next);
    }
    held.close();
  }

  @Scenario(pace = Pace.BUSY)
  void aCrowdAtAFullSemaphoreAsksAsLittleAsOne() throws Exception {
    Locks a = client(LONG_TTL);
    Unlucky b = unluckyClient(LONG_TTL);
    int permits = 3;
    List<Lease> held = Stream.generate(() -> take(a.semaphore(name, permits))).limit(3).toList();
    DistributedLock semaphore = b.locks().semaphore(name, permits);
    List<CompletableFuture<Lease>> queue =
        Stream.generate(semaphore::acquireAsync).limit(30).toList();
    sleep(Duration.ofSeconds(1));
    // One waiter polls each permit up to eight times a second, in a few requests each.
    assertThat(requestsWhileWatched(b)).isLessThan(WATCHED.toSeconds() * 8 * permits * 6);
    held.get(0).close();
    for (CompletableFuture<Lease> next : queue) {
      within(PROMPTLY, next).close();
    }
  }

  private static long requestsWhileWatched(Unlucky client) throws InterruptedException {
    long before = client.faults().requests();
    sleep(WATCHED);
    return client.faults().requests() - before;
  }

  @Scenario(pace = Pace.BUSY)
  void aCrowdWhoseTimeIsUpHearsBusyAndLeavesNothing() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease held = take(a);
    List<CompletableFuture<Optional<Lease>>> calls =
        Stream.generate(() -> b.lock(name).tryAcquireAsync(Duration.ofSeconds(2)))
            .limit(crowd())
            .toList();
    for (CompletableFuture<Optional<Lease>> call : calls) {
      assertThat(within(EVENTUALLY, call)).isEmpty();
    }
    held.close();
    takeWithin(EVENTUALLY, a).close();
  }

  @Scenario(pace = Pace.BUSY)
  void aBusyClientStarvesNoOther() throws Exception {
    DistributedLock busy = client(LONG_TTL).lock(name);
    AtomicBoolean served = new AtomicBoolean();
    CountDownLatch started = new CountDownLatch(4);
    afterwards(() -> served.set(true));
    for (long i = started.getCount(); i > 0; i--) {
      inBackground(
          () -> {
            while (!served.get()) {
              busy.execute(lease -> sleep(MOMENT));
              started.countDown();
            }
            return true;
          });
    }
    started.await();
    takeWithin(Duration.ofSeconds(20), client(LONG_TTL)).close();
  }

  @Scenario(needs = Need.SHARING)
  void allReadersThatWaitedForAWriterHoldTogether() throws Exception {
    Locks b = client(LONG_TTL);
    Lease writer = take(client(LONG_TTL));
    List<CompletableFuture<Lease>> readers =
        Stream.generate(b.sharedLock(name)::acquireAsync).limit(20).toList();
    sleep(MOMENT);
    writer.close();
    within(
        PROMPTLY.plus(backend.lateness),
        CompletableFuture.allOf(readers.toArray(CompletableFuture<?>[]::new)));
    assertThat(b.holders(name)).hasSameSizeAs(readers);
  }
}
