package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Readers and writers. */
final class SharedLockScenarios extends Stage {
  @Scenario
  void aBackendHasSharedLocksOrRefusesThem() {
    Locks a = client(LONG_TTL);
    if (backend.has(Backend.Trait.SHARES)) {
      take(a.sharedLock(name)).close();
    } else {
      assertThatThrownBy(() -> a.sharedLock(name))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("no shared locks");
    }
  }

  @Scenario(needs = Need.SHARING)
  void readersShareAndAWriterWaitsForTheLast() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease first = take(a.sharedLock(name));
    Lease second = take(b.sharedLock(name));
    assertThat(b.list())
        .filteredOn(info -> info.name().equals(name))
        .extracting(LockInfo::mode, LockInfo::token)
        .containsExactly(
            tuple(LockInfo.Mode.SHARED, first.token()),
            tuple(LockInfo.Mode.SHARED, second.token()));

    second.close();
    assertBusy(b);
    CompletableFuture<Lease> writing = b.lock(name).acquireAsync();
    first.close();
    Lease writer = within(PROMPTLY, writing);
    assertThat(writer.token()).isGreaterThan(second.token());

    assertThat(a.sharedLock(name).tryAcquire()).isEmpty();
    CompletableFuture<Lease> one = a.sharedLock(name).acquireAsync();
    CompletableFuture<Lease> another = a.sharedLock(name).acquireAsync();
    writer.close();
    assertThat(within(PROMPTLY, one).token()).isGreaterThan(writer.token());
    assertThat(within(PROMPTLY, another).token()).isGreaterThan(writer.token());
  }

  @Scenario(needs = Need.SHARING, pace = Pace.LENGTHY)
  void aDeadReadersShareLapsesAndNoOther() throws Exception {
    Unlucky dying = unluckyClient(backend.ttl);
    Locks b = client(LONG_TTL);
    Lease survivor = take(b.sharedLock(name));
    Lease dead = take(dying.locks().sharedLock(name));
    dying.faults().swallow();

    awaitThat(
        "its share lapses",
        EVENTUALLY,
        () -> b.list().stream().filter(info -> info.name().equals(name)).count() == 1);
    assertThat(dead.isHeld()).isFalse();
    assertBusyFor(LONG_TTL, b);
    survivor.close();
    take(b);
  }

  @Scenario(needs = Need.SHARING)
  void aReadersTimedHoldKeepsOutWritersOnly() throws Exception {
    Locks a = client(LONG_TTL);
    Duration hold = Duration.ofSeconds(3);
    long asked = System.nanoTime();
    take(a.sharedLock(name).holdAtLeast(hold)).close();
    take(a.sharedLock(name)).close();
    takeWithin(EVENTUALLY, a);
    assertThat(since(asked)).isGreaterThanOrEqualTo(hold);
  }

  @Scenario(needs = Need.SHARING)
  void evictionEndsEveryReader() throws Exception {
    Locks a = client(LONG_TTL);
    Lease first = take(a.sharedLock(name).holdAtLeast(HOUR));
    Lease second = take(a.sharedLock(name));
    Background<Boolean> eviction = inBackground(() -> client(LONG_TTL).evict(name));
    awaitThat("both hear", EVENTUALLY, () -> !first.isHeld() && !second.isHeld());
    assertCloseReportsLoss(second);
    assertCloseReportsLoss(first);
    assertThat(within(EVENTUALLY, eviction.result())).isTrue();
    take(a);
  }

  @Scenario(needs = Need.SHARING, pace = Pace.BUSY)
  void aWriterNeverMeetsAReaderAndOutranksAllBeforeIt() throws Exception {
    AtomicInteger readers = new AtomicInteger();
    AtomicInteger writers = new AtomicInteger();
    AtomicLong lastWrite = new AtomicLong();
    AtomicLong highest = new AtomicLong();
    together(
        6,
        () -> {
          Locks locks = client(LONG_TTL);
          for (int turn = 0; turn < 40; turn++) {
            boolean writes = ThreadLocalRandom.current().nextInt(3) == 0;
            try (Lease lease =
                takeWithin(EVENTUALLY, writes ? locks.lock(name) : locks.sharedLock(name))) {
              (writes ? writers : readers).incrementAndGet();
              assertThat(writers).hasValue(writes ? 1 : 0);
              assertThat(writes && readers.get() > 0).isFalse();
              assertThat(lease.token()).isGreaterThan((writes ? highest : lastWrite).get());
              highest.accumulateAndGet(lease.token(), Math::max);
              lastWrite.accumulateAndGet(writes ? lease.token() : 0, Math::max);
              sleep(Duration.ofMillis(1));
              (writes ? writers : readers).decrementAndGet();
            }
          }
          return true;
        });
  }

  @Scenario(needs = Need.ONE_QUEUE)
  void laterReadersQueueBehindAWriter() throws Exception {
    Locks a = client(LONG_TTL);
    Lease reader = take(a.sharedLock(name));
    CompletableFuture<Lease> writer = client(LONG_TTL).lock(name).acquireAsync();
    awaitWaiters(1, a);
    assertThat(a.sharedLock(name).tryAcquire()).isEmpty();
    CompletableFuture<Lease> later = a.sharedLock(name).acquireAsync();
    awaitWaiters(2, a);

    reader.close();
    Lease writing = within(PROMPTLY, writer);
    assertThat(later).isNotDone();
    writing.close();
    assertThat(within(PROMPTLY, later).token()).isGreaterThan(writing.token());
  }
}
