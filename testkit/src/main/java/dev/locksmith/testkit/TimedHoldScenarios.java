package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.Locks;
import dev.locksmith.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

/** Locks that stay taken after their holder has gone. */
final class TimedHoldScenarios extends Stage {
  @Scenario
  void aHoldOutlastsRenewalsReleaseAndClientAndThenEnds() throws Exception {
    Locks a = client();
    Locks b = client();
    Duration hold = a.ttl().multipliedBy(3).plusMillis(700);
    long asked = System.nanoTime();
    Lease lease = take(a.lock(name).holdAtLeast(hold));
    sleep(a.ttl().dividedBy(2));
    lease.close();
    a.close();
    assertThat(takeWithin(expiryOf(hold), b).token()).isGreaterThan(lease.token());
    assertThat(since(asked)).isGreaterThanOrEqualTo(hold);
  }

  @Scenario
  void aHoldIsStoredBeforeTheLeaseIsHandedOut() throws Exception {
    Locks b = client();
    Unlucky a = unluckyClient(backend.ttl);
    Duration hold = a.locks().ttl().multipliedBy(3);
    long asked = System.nanoTime();
    take(a.locks().lock(name).holdAtLeast(hold));
    a.faults().cut();
    takeWithin(expiryOf(hold), b);
    assertThat(since(asked)).isGreaterThanOrEqualTo(hold);
  }

  @Scenario
  void aHoldShorterThanTheTtlEndsOnItsOwnTime() throws Exception {
    Locks a = client(LONG_TTL);
    Duration hold = Duration.ofMillis(1200);
    long asked = System.nanoTime();
    take(a.lock(name).holdAtLeast(hold)).close();
    takeWithin(expiryOf(hold), a);
    assertThat(since(asked)).isGreaterThanOrEqualTo(hold);
  }

  @Scenario
  void aLeaseOutlastsItsHoldAndThenReleasesAtOnce() throws Exception {
    Locks a = client(LONG_TTL);
    Duration hold = Duration.ofSeconds(1);
    Lease lease = take(a.lock(name).holdAtLeast(hold));
    assertBusyFor(expiryOf(hold).minus(SLACK), a);
    lease.close();
    take(a);
  }

  @Scenario
  void itsHolderCanCancelAHoldAndKeepTheLease() throws Exception {
    Locks a = client(LONG_TTL);
    Locks b = client(LONG_TTL);
    Lease lease = take(a.lock(name).holdAtLeast(HOUR));
    lease.holdFor(Duration.ZERO);
    assertBusyFor(MOMENT, b);
    lease.close();
    take(b);
  }

  @Scenario
  void aLaterHoldReplacesTheEarlierOne() throws Exception {
    Locks a = client(LONG_TTL);
    Lease lease = take(a);
    lease.holdFor(HOUR);
    long asked = System.nanoTime();
    lease.holdFor(backend.ttl);
    lease.close();
    assertThatThrownBy(() -> lease.holdFor(HOUR)).isInstanceOf(LockLostException.class);
    takeWithin(expiryOf(backend.ttl), a);
    assertThat(since(asked)).isGreaterThanOrEqualTo(backend.ttl);
  }

  @Scenario
  void aPeriodIsGrantedOnceUnlessGivenBackOrEvicted() throws Exception {
    // A zone in which the current period has only just begun.
    ZoneOffset zone = ZoneOffset.ofTotalSeconds(-(int) (Instant.now().getEpochSecond() % 3600));
    Locks a = client(LONG_TTL);
    DistributedLock onA = a.lock(name).oncePer(HOUR, zone);
    DistributedLock onB = client(LONG_TTL).lock(name).oncePer(HOUR, zone);
    try (Lease neverStarted = take(onA)) {
      neverStarted.holdFor(Duration.ZERO);
    }
    takeWithin(PROMPTLY, onB).close();
    assertThat(onA.tryAcquire(PROMPTLY)).as("a second run in the period").isEmpty();
    takeWithin(PROMPTLY, a).close();
    if (!backend.has(Backend.Trait.CANNOT_LIST)) {
      assertThat(a.evict(name)).isTrue();
      take(onA).close();
    }
  }

  @Scenario
  void aVeryLongHoldIsKeptOrRefused() throws Exception {
    Locks a = client(LONG_TTL);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.lock(name).holdAtLeast(Store.LONGEST_HOLD.plusDays(1)));
    for (Duration hold : List.of(Duration.ofHours(23), Duration.ofDays(40), Store.LONGEST_HOLD)) {
      DistributedLock lock;
      try {
        lock = a.lock(name).holdAtLeast(hold);
      } catch (IllegalArgumentException refused) {
        continue;
      }
      takeWithin(PROMPTLY, lock).close();
      assertBusyFor(Duration.ofSeconds(1), a);
      assertThat(a.evict(name)).isTrue();
    }
  }
}
