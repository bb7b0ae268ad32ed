package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Waiting for a lock, and giving up. */
final class WaitingScenarios extends Stage {
  @Scenario(pace = Pace.LENGTHY)
  void aWaitOutlastsEveryTimeoutOfTheDriver() throws Exception {
    take(client(LONG_TTL));
    Locks b = client();
    Duration wait = StoreSettings.STEP_TIMEOUT.multipliedBy(3);
    long start = System.nanoTime();
    assertBusyFor(wait, b);
    assertThat(since(start)).isBetween(wait, wait.plusSeconds(2).plus(SLACK));
  }

  @Scenario(pace = Pace.LENGTHY)
  void aLeaseWonAfterFiveTtlsStartsFresh() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client();
    Lease first = take(a);
    CompletableFuture<Lease> waiting = b.lock(name).acquireAsync();
    sleep(b.ttl().multipliedBy(5));
    assertThat(waiting).isNotDone();

    first.close();
    Lease second = within(PROMPTLY, waiting);
    assertBusyFor(b.ttl(), a);
    second.close();
  }

  @Scenario
  void waitersThatGaveUpAreNotGrantedTheLock() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease held = take(a);
    assertBusyFor(MOMENT, b);
    CompletableFuture<Lease> cancelled = b.lock(name).acquireAsync();
    Background<Lease> interrupted = inBackground(b.lock(name)::acquire);
    awaitWaiters(2, a);

    assertThat(cancelled.cancel(false)).isTrue();
    interrupted.thread().interrupt();
    assertThatThrownBy(() -> within(PROMPTLY, interrupted.result()))
        .hasCauseInstanceOf(InterruptedException.class);
    held.close();
    sleep(MOMENT);
    takeWithin(PROMPTLY, a).close();
  }

  @Scenario(needs = Need.QUEUE)
  void waitersAreServedInOrderOfArrival() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease held = take(a);
    List<CompletableFuture<Lease>> queue = new ArrayList<>();
    for (Locks waiter : List.of(b, a, a, b)) {
      queue.add(waiter.lock(name).acquireAsync());
      awaitWaiters(queue.size(), a);
    }
    for (CompletableFuture<Lease> next : queue) {
      held.close();
      held = within(PROMPTLY, next);
    }
    held.close();
  }

  @Scenario(pace = Pace.BUSY)
  void interruptsAndTinyWaitsLeaveTheLockFree() throws Exception {
    List<Locks> clients = List.of(client(LONG_TTL), client(LONG_TTL));
    AtomicInteger rounds = new AtomicInteger();
    long start = System.nanoTime();
    List<Background<Boolean>> callers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      DistributedLock lock = clients.get(i % 2).lock(name);
      callers.add(
          inBackground(
              () -> {
                while (rounds.incrementAndGet() < 3000 && since(start).toSeconds() < 3) {
                  tryBriefly(lock, Duration.ofMillis(1 + rounds.get() % 5));
                }
                return true;
              }));
    }
    Random random = new Random(1);
    while (!callers.stream().allMatch(caller -> caller.result().isDone())) {
      callers.get(random.nextInt(callers.size())).thread().interrupt();
      Thread.sleep(1 + random.nextInt(8));
    }
    for (Background<Boolean> caller : callers) {
      caller.result().get();
    }
    takeWithin(PROMPTLY, clients.get(0)).close();
    sleep(MOMENT);
    takeWithin(PROMPTLY, clients.get(1)).close();
  }

  private static void tryBriefly(DistributedLock lock, Duration wait) {
    try {
      lock.tryAcquire(wait).ifPresent(Lease::close);
    } catch (InterruptedException expected) {
      // The next round starts with the flag cleared.
    }
  }
}
