package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.LockedTask;
import dev.locksmith.Locks;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Keeping a lease, and losing it before anyone else can win. */
final class LossScenarios extends Stage {
  @Scenario(pace = Pace.LENGTHY)
  void aHolderKeepsItsLockForFiveTtlsThroughAFailedRenewal() throws Exception {
    // Twice the usual, for drivers that pause before they reconnect.
    Unlucky a = unluckyClient(backend.ttl.multipliedBy(2));
    Duration ttl = a.locks().ttl();
    Lease lease = take(a.locks());
    CompletableFuture<Lease> rival = client().lock(name).acquireAsync();
    sleep(ttl.multipliedBy(2));

    a.faults().cut();
    Duration renewalOverdue = ttl.multipliedBy(3).dividedBy(5);
    awaitThat("a renewal is missed", ttl, () -> lease.remaining().compareTo(renewalOverdue) < 0);
    a.faults().restore();
    sleep(ttl.multipliedBy(3));
    assertThat(rival).isNotDone();
    lease.close();
  }

  @Scenario(needs = Need.DELETION)
  void aDeletedRecordIsALossAndIsNotRecreated() throws Exception {
    Locks a = client(LONG_TTL);
    Lease lease = take(a);
    AtomicInteger losses = countLosses(lease);
    Objects.requireNonNull(backend.deletion).delete(name);
    awaitThat("the holder hears", a.ttl().dividedBy(3).plus(SLACK), () -> losses.get() > 0);
    assertThat(lease.isHeld()).isFalse();

    Lease next = take(client(LONG_TTL));
    assertThat(next.token()).isGreaterThan(lease.token());
    assertCloseReportsLoss(lease);
    assertBusy(a);
    next.close();
    assertThat(losses).hasValue(1);
  }

  @Scenario
  void aHolderCutOffLosesFirstAndDisturbsNobody() throws Exception {
    lapseThrough(Faults::cut);
  }

  @Scenario
  void aHolderMetWithSilenceLosesFirstAndDisturbsNobody() throws Exception {
    lapseThrough(Faults::swallow);
  }

  private void lapseThrough(Consumer<Faults> fault) throws Exception {
    Locks b = client(LONG_TTL);
    Unlucky a = unluckyClient(backend.ttl);
    Lease lapsed = take(a.locks());
    AtomicInteger losses = countLosses(lapsed);
    fault.accept(a.faults());
    Lease next = takeWithin(expiryOf(a.locks().ttl()), b);
    assertThat(lapsed.isHeld()).as("the first lease, after the second grant").isFalse();
    assertThat(next.token()).isGreaterThan(lapsed.token());

    a.faults().restore();
    assertCloseReportsLoss(lapsed);
    lapsed.close();
    assertBusyFor(backend.ttl, b);
    next.close();
    assertThat(losses).hasValue(1);

    Lease again = takeWithin(EVENTUALLY, a.locks());
    assertThat(again.token()).isGreaterThan(next.token());
    assertThat(lapsed.isHeld()).isFalse();
    again.close();
  }

  @Scenario
  void slowRepliesDoNotStretchTheHoldersDeadline() throws Exception {
    Unlucky a = unluckyClient(LONG_TTL);
    Lease lease = take(a.locks());
    Duration delay = Duration.ofMillis(400);
    a.faults().delayReplies(delay);
    sleep(delay);
    for (long start = System.nanoTime(); since(start).toSeconds() < 5; Thread.sleep(20)) {
      assertThat(lease.remaining()).isPositive().isLessThan(a.locks().ttl().minus(delay));
    }
  }

  @Scenario
  void holdAtMostEndsALeaseWhoseLateCloseSparesItsSuccessor() throws Exception {
    Locks a = client(LONG_TTL);
    Duration cap = Duration.ofSeconds(1);
    long start = System.nanoTime();
    Lease capped = take(a.lock(name).holdAtMost(cap));
    Lease next = takeWithin(PROMPTLY, a);
    assertThat(capped.isHeld()).isFalse();
    assertThat(since(start)).isGreaterThanOrEqualTo(cap);

    assertCloseReportsLoss(capped);
    assertBusy(a);
    next.close();
  }

  @Scenario
  void tryRunInterruptsItsTaskOnLoss() throws Exception {
    Unlucky a = unluckyClient(backend.ttl);
    LockedTask<String, InterruptedException> task =
        lease -> {
          a.faults().cut();
          sleep(EVENTUALLY);
          return "slept on";
        };
    Throwable outcome = catchThrowable(() -> a.locks().lock(name).tryRun(task));
    assertThat(outcome).isInstanceOf(LockLostException.class);
    assertThat(outcome.getSuppressed()).singleElement().isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
  }
}
