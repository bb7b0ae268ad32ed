package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockedTask;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Pace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;

/** One holder at a time, rising tokens, and names. */
final class ExclusionScenarios extends Stage {
  @Scenario
  void aLockIsBusyUntilReleasedEvenForItsOwnClient() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease first = take(a);
    AtomicInteger losses = countLosses(first);
    assertThat(first.name()).isEqualTo(name);
    assertBusy(a);
    assertBusy(b);
    first.checkHeld();

    within(EVENTUALLY, CompletableFuture.runAsync(first::close));
    assertThat(first.isHeld()).isFalse();
    Lease second = take(b);
    assertThat(first.token()).isPositive();
    assertThat(second.token()).isGreaterThan(first.token()).isLessThan(1L << 53);

    first.close();
    assertBusy(a);
    second.close();
    assertThat(losses).hasValue(0);
  }

  @Scenario(pace = Pace.BUSY)
  void rivalsNeverOverlapAndTheirTokensRise() throws Exception {
    Queue<Locks> clients = twoThreadsEachOnFourClients();
    AtomicInteger inside = new AtomicInteger();
    AtomicLong lastToken = new AtomicLong();
    long start = System.nanoTime();
    together(
        clients.size(),
        () -> {
          DistributedLock lock = clients.remove().lock(name);
          for (int i = 0; i < 3 || (i < 50 && since(start).toSeconds() < 2); i++) {
            try (Lease lease = takeWithin(EVENTUALLY, lock)) {
              assertThat(inside.incrementAndGet()).as("holders at once").isOne();
              assertThat(lease.token()).isGreaterThan(lastToken.getAndSet(lease.token()));
              Thread.sleep(1);
              inside.decrementAndGet();
            }
          }
          return true;
        });
  }

  @Scenario(pace = Pace.BUSY)
  void aRaceForAFreeLockHasExactlyOneWinner() throws Exception {
    Queue<Locks> clients = twoThreadsEachOnFourClients();
    for (int round = 0; round < 8; round++) {
      String newOrJustReleased = name + round / 2;
      Queue<Locks> racers = new ConcurrentLinkedQueue<>(clients);
      CyclicBarrier start = new CyclicBarrier(clients.size());
      List<Optional<Lease>> outcomes =
          together(
              clients.size(),
              () -> {
                start.await();
                return racers.remove().lock(newOrJustReleased).tryAcquire();
              });
      List<Lease> winners = outcomes.stream().flatMap(Optional::stream).toList();
      assertThat(winners).hasSize(1);
      winners.get(0).close();
    }
  }

  private Queue<Locks> twoThreadsEachOnFourClients() {
    List<Locks> four = Stream.generate(() -> client(LONG_TTL)).limit(4).toList();
    Queue<Locks> eight = new ConcurrentLinkedQueue<>(four);
    eight.addAll(four);
    return eight;
  }

  @Scenario(pace = Pace.BUSY)
  void namesThatLookAlikeOrLikeSyntaxAreSeparateLocks() {
    String spaced =
        "a A a/ /a a/b a//b a/../a . .. _a a.lock a:b a\\b a%2Fb a%2fb % * a* a? [a] {a} a{a} {} $a"
            + " ' \" a;-- a#b a&b=c a+b \u00e9 e\u0301 \u00c9 \u00df ss \u9501 \u0642\u0641\u0644"
            + " \ud83d\udd12 \ud83d\udd13 \ufffd \ufeffa null 0 00 -a ~";
    List<String> names = new ArrayList<>(List.of(spaced.split(" ", -1)));
    names.addAll(List.of(" ", "a ", " a", "a b", "a\n", "a\r\nb", "a\tb", "a\0", "a\0b", "\0"));
    names.addAll(List.of("x".repeat(254), "x".repeat(253) + "y", "x".repeat(253)));
    names.addAll(List.of("\u9501".repeat(84) + "ab", "\u9501".repeat(84) + "aB", "/".repeat(254)));
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    List<Lease> leases = new ArrayList<>();
    for (String each : names) {
      Optional<Lease> lease = a.lock(each).tryAcquire();
      assertThat(lease).as("lock <%s>, which nobody has", each).isPresent();
      leases.add(lease.orElseThrow());
    }
    if (!backend.has(Backend.Trait.CANNOT_LIST)) {
      assertThat(b.list()).extracting(LockInfo::name).containsAll(names);
    }
    for (Lease lease : leases) {
      assertThat(b.lock(lease.name()).tryAcquire()).as("lock <%s>", lease.name()).isEmpty();
      lease.close();
    }
  }

  @Scenario
  void tryRunRunsOnlyWithTheLockAndAlwaysReleases() {
    DistributedLock lock = client(LONG_TTL).lock(name);
    Optional<Optional<String>> nested = lock.tryRun(lease -> lock.tryRun(inner -> "ran twice"));
    assertThat(nested).contains(Optional.empty());

    IOException failure = new IOException("the task failed");
    LockedTask<String, IOException> failing =
        lease -> {
          throw failure;
        };
    assertThatThrownBy(() -> lock.tryRun(failing)).isSameAs(failure);
    assertThat(lock.tryRun(Lease::isHeld)).contains(true);
  }

  @Scenario
  void theJavaLockIsReentrantAndBoundToItsThread() throws Exception {
    Locks a = client(LONG_TTL);
    Lock lock = a.lock(name).asJavaLock();
    lock.lock();
    try {
      assertThat(a.lock(name).asJavaLock().tryLock()).isTrue();
      lock.unlock();
      assertThat(together(1, lock::tryLock)).containsExactly(false);
      assertThat(together(1, () -> catchThrowable(lock::unlock)).get(0))
          .isInstanceOf(IllegalMonitorStateException.class);
      assertBusy(a);
    } finally {
      lock.unlock();
    }
    take(a).close();
  }
}
