package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** What a client leaves behind. */
final class ResourceScenarios extends Stage {
  private static final int MOST_THREADS = 100;
  private static final long MOST_BYTES = 32 << 20;

  /** The JDK keeps an idle HTTP connection for 5 to 10 s, and a test's proxy has threads for it. */
  private static final Duration IDLE_CONNECTIONS_END = Duration.ofSeconds(10).plus(SLACK);

  @Scenario
  void closingAClientReleasesItsLocksAndFailsItsWaiters() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease lease = take(a);
    AtomicInteger losses = countLosses(lease);
    CompletableFuture<Lease> waiting = a.lock(name).acquireAsync();
    awaitWaiters(1, b);

    a.close();
    assertThat(lease.isHeld()).isFalse();
    takeWithin(PROMPTLY, b);
    assertThatThrownBy(() -> within(PROMPTLY, waiting))
        .hasCauseInstanceOf(LockUnavailableException.class);
    awaitThat("the holder hears", PROMPTLY, () -> losses.get() == 1);
    assertThatThrownBy(() -> take(a)).isInstanceOf(IllegalStateException.class);
  }

  @Scenario(pace = Pace.ALONE)
  void closedClientsLeaveNoThreads() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    int clients = 4;
    for (int i = 0; i < clients; i++) {
      try (Locks locks = Locks.connect(backend.uri())) {
        takeWithin(PROMPTLY, locks);
        within(EVENTUALLY, locks.lock(name).tryAcquireAsync(Duration.ofMillis(100)));
      }
    }
    // A driver may keep a thread or two for the whole JVM, but none for each client.
    long start = System.nanoTime();
    for (List<String> left = threadsSince(before);
        left.size() >= clients || anyIsOurs(left);
        left = threadsSince(before)) {
      assertThat(since(start))
          .as("the wait for %s to end", left)
          .isLessThan(anyIsOurs(left) ? PROMPTLY : IDLE_CONNECTIONS_END);
      // The JDK's HTTP client ends its threads only when it is collected.
      System.gc();
      sleep(MOMENT);
    }
  }

  private static boolean anyIsOurs(List<String> threads) {
    return threads.stream().anyMatch(each -> each.startsWith("locksmith"));
  }

  private static List<String> threadsSince(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread))
        .map(Thread::getName)
        .toList();
  }

  @Scenario(pace = Pace.BUSY)
  void namesUsedOnceCostNoThreadsOrMemory() throws Exception {
    Locks a = client(LONG_TTL);
    Lease first = take(a);
    first.close();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    long bytesBefore = usedHeap();
    AtomicInteger used = new AtomicInteger();
    together(
        4,
        () -> {
          for (int i; (i = used.getAndIncrement()) < backend.manyNames; ) {
            take(a.lock(name + i)).close();
          }
          return true;
        });
    assertThat(threadsSince(before)).hasSizeLessThan(MOST_THREADS);
    assertThat(usedHeap() - bytesBefore).isLessThan(MOST_BYTES);
    assertThat(take(a).token()).isGreaterThan(first.token());
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
