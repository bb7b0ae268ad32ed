package dev.locksmith.engine;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.spi.Sharing;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call to acquire once per period: first the lock, so that runs never overlap, and then the
 * period's claim. One part is under way at a time, and each starts the next.
 */
final class PeriodAcquisition implements Pending, Bid.Driver {
  private static final long LOOK_AGAIN = TimeUnit.MILLISECONDS.toNanos(250);

  private final CompletableFuture<Optional<PeriodLease>> result = new CompletableFuture<>();
  private final Engine engine;
  private final Terms terms;
  private final Periods periods;
  private final long waitNanos;
  private final boolean untilGranted;

  /** Stands for this call, so that closing the engine ends it between parts too. */
  private final Bid call;

  private final Timeline.Alarm alarm;
  private final Parts parts;

  private volatile @Nullable String takenClaim;
  private boolean asleep;

  private PeriodAcquisition(
      Engine engine, Terms terms, Periods periods, long waitNanos, boolean untilGranted) {
    this.engine = engine;
    this.terms = terms;
    this.periods = periods;
    this.waitNanos = waitNanos;
    this.untilGranted = untilGranted;
    call = new Bid(terms.name(), terms.sharing());
    alarm = engine.time.alarm(this::wake);
    parts = new Parts(engine, result);
  }

  /** With {@code untilGranted}, a period that is taken makes it wait for the next. */
  static PeriodAcquisition start(
      Engine engine, Terms terms, Periods periods, long waitNanos, boolean untilGranted) {
    PeriodAcquisition acquisition =
        new PeriodAcquisition(engine, terms, periods, waitNanos, untilGranted);
    acquisition.call.driveBy(acquisition);
    engine.enrol(acquisition.call);
    acquisition.wake();
    return acquisition;
  }

  @Override
  public CompletableFuture<Optional<PeriodLease>> result() {
    return result;
  }

  @Override
  public CompletableFuture<?> abandon() {
    shutDown();
    PeriodLease granted = result.isCompletedExceptionally() ? null : result.join().orElse(null);
    if (granted == null) {
      return call.retired;
    }
    granted.undo();
    return granted.retired();
  }

  @Override
  public void shutDown() {
    result.completeExceptionally(Engine.closedMeanwhile());
    parts.shutDown();
    endIfAsleep();
  }

  private synchronized void endIfAsleep() {
    if (asleep) {
      asleep = false;
      alarm.cancel();
      engine.retire(call, true);
    }
  }

  @Override
  public void wake() {
    synchronized (this) {
      asleep = false;
    }
    // Named before the wait: a run that is late for its own period must not use up the next.
    String claim = periods.currentClaim(terms.name());
    long since = engine.time.nanoTime();
    if (claim.equals(takenClaim)) {
      end(null);
      return;
    }
    parts.run(
        terms,
        waitNanos,
        lock -> {
          // After so long, an earlier claim of that period may have lapsed unseen.
          boolean stale = engine.time.nanoTime() - since >= periods.length().toNanos();
          claim(lock, stale ? periods.currentClaim(terms.name()) : claim);
        },
        this::end);
  }

  private void claim(HeldLease lock, String name) {
    parts.run(
        Terms.plain(name, Sharing.EXCLUSIVE).holdingAtLeast(periods.claimHold()),
        0,
        claim -> handOut(new PeriodLease(lock, claim)),
        failure -> {
          takenClaim = failure == null ? name : null;
          // In this order, or the next holder could meet a claim that is about to be undone.
          Futures.whenDone(parts.abandon(), lock::undo);
          endAfter(lock.retired(), failure);
        });
  }

  private void handOut(PeriodLease lease) {
    if (lease.isHeld() && result.complete(Optional.of(lease))) {
      engine.retire(call, true);
    } else {
      lease.undo();
      endAfter(
          lease.retired(),
          new LockUnavailableException("the lock was lost before its period was claimed", null));
    }
  }

  /** Lets the store take a release first, so that the caller's next attempt does not meet it. */
  private void endAfter(CompletableFuture<?> released, @Nullable Throwable failure) {
    Futures.whenDone(
        released
            .thenApply(done -> true)
            .completeOnTimeout(true, Patience.RELEASE, TimeUnit.NANOSECONDS),
        () -> end(failure));
  }

  private void end(@Nullable Throwable failure) {
    if (untilGranted && !engine.isClosed() && (failure == null || !Failures.isRefusal(failure))) {
      synchronized (this) {
        if (!result.isDone()) {
          asleep = true;
          alarm.setAt(engine.time.nanoTime() + LOOK_AGAIN);
          return;
        }
      }
    }
    if (failure == null && !untilGranted) {
      result.complete(Optional.empty());
    } else {
      result.completeExceptionally(failure == null ? Engine.closedMeanwhile() : failure);
    }
    engine.retire(call, true);
  }
}
