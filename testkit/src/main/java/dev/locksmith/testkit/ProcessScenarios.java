package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;

/** Real processes that are killed, frozen, shutting down or wrong about the time. */
final class ProcessScenarios extends Stage {
  @Scenario(needs = Need.PROCESSES)
  void aKilledHolderFreesTheLockAfterItsDeadline() throws Exception {
    Locks b = client();
    Child a = Child.start(this);
    a.acquire(Duration.ZERO);
    long token = a.awaitToken();
    long asked = System.nanoTime();
    Duration promised = a.remaining();
    a.kill();
    assertThat(takeWithin(expiryOf(b.ttl()), b).token()).isGreaterThan(token);
    assertThat(since(asked)).isGreaterThanOrEqualTo(promised);
  }

  @Scenario(needs = Need.PROCESSES)
  void aTimedHoldOutlivesItsKilledHolder() throws Exception {
    Locks b = client();
    Child a = Child.start(this);
    Duration hold = b.ttl().multipliedBy(3);
    long asked = System.nanoTime();
    a.acquire(hold);
    a.awaitToken();
    a.kill();
    takeWithin(expiryOf(hold), b);
    assertThat(since(asked)).isGreaterThanOrEqualTo(hold);
  }

  /** Spring lets running jobs finish in a shutdown hook, beside those of the store's driver. */
  @Scenario(needs = Need.PROCESSES)
  void aHolderKeepsItsLockWhileItsJvmShutsDown() throws Exception {
    Locks b = client(LONG_TTL);
    Child a = Child.start(this);
    a.acquire(Duration.ZERO);
    long token = a.awaitToken();
    a.beginShutdown();
    sleep(backend.ttl.multipliedBy(2));
    assertThat(a.remaining()).as("what is left of its lease").isPositive();
    a.release();
    assertThat(takeWithin(EVENTUALLY, b).token()).isGreaterThan(token);
  }

  @Scenario(needs = Need.PROCESSES)
  void aFrozenHolderWakesUpKnowingItsLoss() throws Exception {
    Locks b = client(LONG_TTL);
    Child a = Child.start(this);
    a.acquire(Duration.ZERO);
    a.awaitToken();
    a.pause();
    Lease next = takeWithin(EVENTUALLY, b);
    a.resume();
    assertThat(a.remaining()).isZero();
    assertBusyFor(backend.ttl, b);
    next.close();
  }

  @Scenario(needs = Need.PROCESSES)
  void aFrozenWaiterNeverWinsWhileAnotherHolds() throws Exception {
    Locks others = client(LONG_TTL);
    Child b = Child.start(this);
    Lease a = take(others);
    b.acquire(Duration.ZERO);
    awaitWaiters(1, others);
    b.pause();
    a.close();
    sleep(backend.ttl);
    Lease c = takeWithin(EVENTUALLY, others);
    b.resume();
    sleep(backend.ttl);
    assertThat(b.token()).as("the waiter's token while %d holds", c.token()).isZero();
    c.close();
    assertThat(b.awaitToken()).isGreaterThan(c.token());
  }

  @Scenario(pace = Pace.LENGTHY, needs = Need.PROCESSES)
  void aKilledWaiterCostsTheQueueAtMostOneTtl() throws Exception {
    Locks holder = client(LONG_TTL);
    Locks waiters = client();
    Child c = Child.start(this);
    Lease a = take(holder);
    long queued = System.nanoTime();
    CompletableFuture<Long> b = waiters.lock(name).acquireAsync().thenApply(this::release);
    awaitWaiters(1, holder);
    c.acquire(Duration.ZERO);
    awaitWaiters(2, holder);
    CompletableFuture<Long> d = client().lock(name).acquireAsync().thenApply(this::release);
    sleep(backend.ttl.multipliedBy(10).minus(since(queued)));

    c.kill();
    a.close();
    within(expiryOf(waiters.ttl()), CompletableFuture.allOf(b, d));
    if (backend.has(Backend.Trait.QUEUES_IN_ORDER)) {
      assertThat(b.join()).as("the first waiter's token").isLessThan(d.join());
    }
  }

  private long release(Lease lease) {
    lease.close();
    return lease.token();
  }

  @Scenario(pace = Pace.LENGTHY, needs = Need.PROCESSES)
  void aClockMinutesAheadInAnotherZoneMakesNoDifference() throws Exception {
    ZoneId zone = ZoneId.of("Pacific/Kiritimati");
    if (backend.has(Backend.Trait.TIMED_BY_ITS_CLIENTS)) {
      takeTurnsWith(Child.startSkewed(this, Duration.ZERO, zone));
      return;
    }
    Child skewed = Child.startSkewed(this, Duration.ofMinutes(10), zone);
    assertThat(skewed.clock()).isAfter(Instant.now().plus(Duration.ofMinutes(9)));
    takeTurnsWith(skewed);
  }

  @Scenario(pace = Pace.LENGTHY, needs = Need.PROCESSES)
  void aClockFarBehindThatLeavesDaylightSavingMakesNoDifference() throws Exception {
    ZoneId zone = ZoneId.of("America/New_York");
    if (backend.has(Backend.Trait.TIMED_BY_ITS_CLIENTS)) {
      takeTurnsWith(Child.startSkewed(this, Duration.ZERO, zone));
      return;
    }
    Instant summer = Instant.now().minus(Duration.ofDays(1));
    while (!zone.getRules().previousTransition(summer).isOverlap()) {
      summer = summer.minus(Duration.ofDays(30));
    }
    Instant change = zone.getRules().previousTransition(summer).getInstant();
    Duration skew = Duration.between(Instant.now(), change.minus(backend.ttl.multipliedBy(3)));
    Child skewed = Child.startSkewed(this, skew, zone);
    assertThat(skewed.clock()).isBefore(change.plus(EVENTUALLY));
    takeTurnsWith(skewed);
  }

  private void takeTurnsWith(Child skewed) throws Exception {
    Locks a = client(LONG_TTL);
    Lease first = take(a);
    skewed.acquire(Duration.ZERO);
    sleep(backend.ttl);
    assertThat(skewed.token()).as("the skewed client's token while another holds").isZero();
    first.close();
    assertThat(skewed.awaitToken()).isGreaterThan(first.token());
    assertBusyFor(backend.ttl.multipliedBy(2), a);
    skewed.release();

    long asked = System.nanoTime();
    skewed.acquire(backend.ttl);
    long token = skewed.awaitToken();
    skewed.release();
    assertThat(takeWithin(expiryOf(backend.ttl), a).token()).isGreaterThan(token);
    assertThat(since(asked)).isGreaterThanOrEqualTo(backend.ttl);
  }
}
