package dev.locksmith.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OncePerTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration SECOND = Duration.ofSeconds(1);

  @AutoClose final Locks locks = Locks.connect("memory:");
  private final String name = "job-" + UUID.randomUUID();
  private final DistributedLock today = onHostAt("2027-03-14T02:00Z", DAY);

  private DistributedLock onHostAt(String time, Duration period) {
    ZonedDateTime now = ZonedDateTime.parse(time);
    return ((EngineLock) locks.lock(name))
        .oncePer(period, Clock.fixed(now.toInstant(), now.getZone()), null);
  }

  private static boolean runs(DistributedLock lock) {
    return lock.tryRun(lease -> true).isPresent();
  }

  @Test
  void hostsInDifferentZonesRunEachDateOnce() {
    assertThat(runs(onHostAt("2027-03-14T02:00+14:00", DAY))).isTrue();
    assertThat(runs(onHostAt("2027-03-14T02:00Z", DAY))).isFalse();
    assertThat(runs(onHostAt("2027-03-15T02:00+14:00", DAY))).isTrue();
    assertThat(runs(onHostAt("2027-03-14T02:00-11:00", DAY))).isFalse();
  }

  @Test
  void aRunWhoseMarkersLeaseIsLostGivesItsPeriodBackAsAnyOther() throws Exception {
    Lease run = today.acquire();
    LockInfo marker = locks.list(name + "@").get(0);
    try (Locks other = Locks.connect("memory:")) {
      // The call wakes the marker's holder at once, and then waits for its release.
      var unused = ((Engine) other).startEviction(marker.name());
      await().until(() -> locks.holders(marker.name()).get(0).timedHold().isZero());
      run.holdFor(Duration.ZERO);
      run.close();
    }
    assertThat(runs(today)).isTrue();
  }

  @Test
  void aSlowHostDoesNotRepeatAPeriodThatAFastOneHasLeft() {
    assertThat(runs(onHostAt("2027-03-14T02:00Z", HOUR))).isTrue();
    assertThat(runs(onHostAt("2027-03-14T03:00Z", HOUR))).isTrue();
    assertThat(runs(onHostAt("2027-03-14T02:00Z", HOUR))).isFalse();
  }

  @Test
  void aJobThatOutlastsItsPeriodIsNotOverlappedAndSparesTheNext() {
    DistributedLock tomorrow = onHostAt("2027-03-15T02:00Z", DAY);
    try (Lease running = today.tryAcquire().orElseThrow()) {
      assertThat(running.name()).isEqualTo(name);
      assertThat(runs(tomorrow)).isFalse();
    }
    assertThat(runs(tomorrow)).isTrue();
  }

  @Test
  void aWaiterThatOutlivesItsPeriodsClaimTakesTheCurrentPeriod() throws Exception {
    DistributedLock lock = locks.lock(name).oncePer(SECOND);
    Lease first = lock.acquire();
    String firstClaim = claims().get(0);
    CompletableFuture<Optional<Lease>> waiter = lock.tryAcquireAsync(HOUR);
    Thread.sleep(2100);
    first.close();
    assertThat(waiter.get()).isPresent();
    assertThat(claims()).hasSize(1).doesNotContain(firstClaim);
  }

  @Test
  void aWaiterKeepsThePeriodInWhichItWasCalled() throws Exception {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2027-03-14T23:59:00Z"));
    InstantSource time = now::get;
    DistributedLock lock =
        ((EngineLock) locks.lock(name)).oncePer(DAY, time.withZone(ZoneOffset.UTC), null);
    Lease first = lock.acquire();
    CompletableFuture<Optional<Lease>> waiter = lock.tryAcquireAsync(DAY);
    now.set(now.get().plus(HOUR));
    first.close();
    assertThat(waiter.get()).isEmpty();
    assertThat(runs(lock)).isTrue();
  }

  @Test
  void aFailedRunKeepsItsPeriodAndOneThatNeverStartedGivesItBack() throws Exception {
    Lease neverStarted = today.acquire();
    CompletableFuture<Optional<Lease>> waiter = today.tryAcquireAsync(HOUR);
    neverStarted.holdFor(Duration.ZERO);
    neverStarted.close();
    waiter.get().orElseThrow().close();
    assertThat(runs(today)).isFalse();
  }

  @Test
  void aSkippedRunLeavesNoTimedHold() {
    assertThat(runs(today)).isTrue();
    assertThat(runs(today.holdAtLeast(HOUR))).isFalse();
    assertThat(runs(locks.lock(name))).isTrue();
  }

  @Test
  void evictionEndsTheClaimsOfThatLockAlone() throws Exception {
    DistributedLock neighbour = locks.lock(name + "@once:x").oncePer(DAY);
    assertThat(runs(neighbour)).isTrue();
    assertThat(runs(today)).isTrue();
    assertThat(locks.evict(name)).isTrue();
    assertThat(claims()).singleElement().asString().startsWith(neighbour.name());
    assertThat(runs(today)).isTrue();
  }

  @Test
  void acquireWaitsForTheNextPeriod() throws Exception {
    DistributedLock lock = locks.lock(name).oncePer(SECOND);
    long firstSecond = Instant.now().getEpochSecond();
    for (int i = 0; i < 3; i++) {
      lock.acquire().close();
    }
    assertThat(Instant.now().getEpochSecond()).isBetween(firstSecond + 2, firstSecond + 15);
  }

  @Test
  void closingLocksEndsAWaitForTheNextPeriod() throws Exception {
    assertThat(runs(today)).isTrue();
    CompletableFuture<Lease> waiter = today.acquireAsync();
    Thread.sleep(100);
    locks.close();
    assertThatThrownBy(waiter::get).hasCauseInstanceOf(LockUnavailableException.class);
  }

  @Test
  void aCancelledCallLeavesThePeriodUnclaimed() throws Exception {
    for (int spins = 0; spins < 500; spins++) {
      CompletableFuture<Lease> call = today.acquireAsync();
      LockSupport.parkNanos(spins * 200L);
      if (!call.cancel(false)) {
        call.get().holdFor(Duration.ZERO);
        call.get().close();
      }
      try (Lease next = today.tryAcquire(HOUR).orElseThrow()) {
        next.holdFor(Duration.ZERO);
      }
    }
    assertThat(claims()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT0S", "PT-1H", "PT0.5S", "PT1.0001S", "P1826D"})
  void refusesAPeriodThatCannotBeKept(Duration period) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> locks.lock(name).oncePer(period))
        .withMessageContaining("period");
  }

  private List<String> claims() {
    return locks.list().stream()
        .map(LockInfo::name)
        .filter(each -> each.startsWith(name + "@"))
        .toList();
  }
}
