package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Locks with several permits. */
final class SemaphoreScenarios extends Stage {
  @Scenario
  void itAdmitsItsPermitsAndOneMoreForEachThatLeaves() throws Exception {
    Locks a = client(LONG_TTL);
    String longest = name + "x".repeat(254 - name.length());
    Lease first = take(a.semaphore(longest, 2));
    take(a.semaphore(longest, 2));
    assertThat(a.semaphore(longest, 2).tryAcquire()).isEmpty();

    CompletableFuture<Lease> third = a.semaphore(longest, 2).acquireAsync();
    first.close();
    assertThat(within(PROMPTLY, third).token()).isGreaterThan(first.token());
    assertThat(within(PROMPTLY, third).name()).isEqualTo(longest);
    assertThat(a.semaphore(longest, 2).tryAcquire()).isEmpty();
  }

  @Scenario(pace = Pace.LENGTHY)
  void aDeadHoldersPermitLapsesAndNoOther() throws Exception {
    Unlucky dying = unluckyClient(backend.ttl);
    Locks b = client(LONG_TTL);
    Lease survivor = take(b.semaphore(name, 2));
    Lease dead = take(dying.locks().semaphore(name, 2));
    dying.faults().swallow();

    takeWithin(EVENTUALLY, b.semaphore(name, 2));
    assertThat(dead.isHeld()).isFalse();
    assertThat(b.semaphore(name, 2).tryAcquire()).isEmpty();
    survivor.close();
  }

  @Scenario
  void permitsAreListedAndEvictedUnderItsName() throws Exception {
    Locks a = client(LONG_TTL);
    take(a.semaphore(name, 2).holdAtLeast(HOUR)).close();
    take(a.semaphore(name, 2).holdAtLeast(HOUR)).close();
    assertThat(a.semaphore(name, 2).tryAcquire()).isEmpty();
    if (!backend.has(Backend.Trait.CANNOT_LIST)) {
      assertThat(a.list())
          .filteredOn(info -> info.name().equals(name))
          .extracting(LockInfo::mode)
          .containsExactly(LockInfo.Mode.PERMIT, LockInfo.Mode.PERMIT);
      assertThat(a.evict(name)).isTrue();
      take(a.semaphore(name, 2));
      take(a.semaphore(name, 2));
    }
  }

  @Scenario(pace = Pace.BUSY)
  void rivalsNeverExceedThePermits() throws Exception {
    Locks a = client(LONG_TTL);
    AtomicInteger inside = new AtomicInteger();
    together(
        5,
        () -> {
          for (int turn = 0; turn < 6; turn++) {
            try (Lease lease = takeWithin(EVENTUALLY, a.semaphore(name, 2))) {
              assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(2);
              sleep(Duration.ofMillis(20));
              inside.decrementAndGet();
            }
          }
          return true;
        });
  }

  @Scenario(needs = Need.ONE_QUEUE)
  void waitersKeepTheirOrderAndAnotherCountIsAnError() throws Exception {
    Locks a = client(LONG_TTL);
    Lease leaving = take(a.semaphore(name, 2));
    assertThatThrownBy(a.semaphore(name, 3)::acquire)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("held as a semaphore of 2 permits, not as a semaphore of 3 permits");
    take(a.semaphore(name, 2));
    CompletableFuture<Lease> first = a.semaphore(name, 2).acquireAsync();
    CompletableFuture<Lease> second = a.semaphore(name, 2).acquireAsync();

    leaving.close();
    Lease next = within(PROMPTLY, first);
    assertThat(second).isNotDone();
    next.close();
    within(PROMPTLY, second);
  }
}
