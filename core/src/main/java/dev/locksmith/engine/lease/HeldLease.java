package dev.locksmith.engine.lease;

import dev.locksmith.LockLostException;
import dev.locksmith.engine.steps.EngineClaim;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Moment;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A grant from its hand-out to its release: its deadline, and its loss.
 *
 * <p>State changes under the monitor, and the store is called outside it. The lease stops counting
 * as held before its release is sent. A lost lease is not released until its holder closes it or
 * its deadline passes, so that an evicted holder has time to stop before a successor starts.
 */
public final class HeldLease implements UndoableLease.Holdable, EngineClaim.Driver {
  private static final long CONFIRM_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final AsyncStore store;
  private final Timeline timeline;
  private final OpenClaims claims;
  private final EngineClaim claim;
  private final String shownName;
  private final long token;
  private final Renewal renewal;
  private final Timeline.Alarm alarm;
  private final TimedHolds holds;

  /** No renewal carries the lease past this: its cap, or the deadline that it had when lost. */
  private long latestEnd;

  private @Nullable String lostBecause;
  private boolean closed;
  private boolean releasing;
  private @Nullable List<Runnable> lossActions;

  @SuppressWarnings("UnusedVariable") // It only keeps the object reachable.
  private volatile @Nullable Object kept;

  HeldLease(
      AsyncStore store,
      Timeline timeline,
      OpenClaims claims,
      Renewal renewal,
      EngineClaim claim,
      String shownName,
      long token,
      Moment since) {
    this.store = store;
    this.timeline = timeline;
    this.claims = claims;
    this.renewal = renewal;
    this.claim = claim;
    this.shownName = shownName;
    this.token = token;
    alarm = timeline.alarm(this::releaseIfOver);
    holds = new TimedHolds(store, timeline, claim, token);
    latestEnd = since.nanos() + Patience.FOREVER;
  }

  @Override
  public boolean isLease() {
    return true;
  }

  @Override
  public String name() {
    return shownName;
  }

  /** Returns the name under which the store has the grant, which a permit's lock may differ in. */
  public String storedName() {
    return claim.storedName();
  }

  @Override
  public long token() {
    return token;
  }

  @Override
  public boolean isHeld() {
    return remainingNanos() > 0;
  }

  @Override
  public void checkHeld() {
    if (!isHeld()) {
      throw lost();
    }
  }

  @Override
  public Duration remaining() {
    return Duration.ofNanos(remainingNanos());
  }

  private long remainingNanos() {
    synchronized (this) {
      Moment now = timeline.now();
      if (!heldAt(now)) {
        return 0;
      }
      if (!renewal.clock.wallClockPassedDeadline(now)) {
        return deadline() - now.nanos();
      }
    }
    // Either the host was suspended or its clock was set. Only the store can tell which.
    timeline.awaitDone(renew(), CONFIRM_NANOS);
    synchronized (this) {
      Moment now = timeline.now();
      if (renewal.clock.wallClockPassedDeadline(now)) {
        lose("the host was suspended or its clock jumped, and the store did not confirm it");
      }
      return heldAt(now) ? deadline() - now.nanos() : 0;
    }
  }

  private long deadline() {
    long unlessRenewed = renewal.clock.deadline();
    return latestEnd - unlessRenewed < 0 ? latestEnd : unlessRenewed;
  }

  /** Also makes a passed deadline final. Call it under the monitor. */
  private boolean heldAt(Moment now) {
    long deadline = deadline();
    if (now.nanos() - deadline >= 0 && lostBecause == null) {
      lose(deadline == latestEnd ? "its time to hold at most ran out" : renewal.whyItLapsed());
    }
    return lostBecause == null && !closed;
  }

  private synchronized void lose(String reason) {
    if (lostBecause != null || closed) {
      return;
    }
    lostBecause = reason;
    endBy(deadline());
    renewal.remove(claim);
    if (lossActions != null) {
      lossActions.forEach(timeline::callBack);
      lossActions = null;
    }
  }

  private synchronized LockLostException lost() {
    String fate = lostBecause == null ? "was released" : "was lost: " + lostBecause;
    return new LockLostException("lock " + Text.quoted(name()) + " " + fate, null);
  }

  @Override
  public void onLost(Runnable action) {
    synchronized (this) {
      if (heldAt(timeline.now())) {
        if (lossActions == null) {
          lossActions = new ArrayList<>();
        }
        lossActions.add(action);
      }
      if (lostBecause == null) {
        return;
      }
    }
    timeline.callBack(action);
  }

  void releaseIfOver() {
    boolean over;
    synchronized (this) {
      Moment now = timeline.now();
      over = !heldAt(now) && now.nanos() - deadline() >= 0;
    }
    if (over) {
      release();
    }
  }

  private void endBy(long nanos) {
    latestEnd = nanos;
    if (!releasing) {
      alarm.setAt(nanos);
    }
  }

  @Override
  public void wake() {
    var unused = renew();
  }

  /** Completes once the store's answer has been taken into account. */
  private CompletableFuture<?> renew() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    synchronized (this) {
      if (!heldAt(timeline.now())) {
        return CompletableFuture.completedFuture(false);
      }
    }
    Futures.<Optional<Moment>>whenDone(
        store.renew(claim, token),
        since -> {
          since.ifPresentOrElse(renewal::succeeded, this::denied);
          done.complete(true);
        },
        failure -> {
          renewal.failed(failure);
          done.complete(false);
        });
    return done;
  }

  private void denied() {
    lose("it was evicted, or the store no longer has it");
  }

  @Override
  public void holdFor(Duration time) {
    TimedHolds.check(time, store);
    if (!time.isZero() || isClosed()) {
      checkHeld();
    }
    CompletableFuture<Boolean> stored =
        time.isZero() ? holds.cancel() : holds.set(time, Patience.ANSWER);
    timeline.awaitDone(stored, Patience.ANSWER);
    if (time.isZero()) {
      checkHeld();
    }
    if (!TimedHolds.answerOf(stored)) {
      denied();
      throw lost();
    }
  }

  /** Returns once the store has no hold of this grant, whether or not its lease still stands. */
  public void cancelHold() {
    holds.cancelAndWait();
  }

  /** Cancels the hold without waiting for the store. */
  public void cancelHoldUnheard() {
    if (!isClosed()) {
      var unused = holds.cancel();
    }
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  /**
   * Ends the lease this long from now. A set of locks calls it once the set is whole.
   *
   * @param atMost null for no cap
   */
  public synchronized void capFromNow(@Nullable Duration atMost) {
    if (atMost != null && lostBecause == null) {
      endBy(timeline.nanoTime() + Patience.nanos(atMost));
    }
  }

  @Override
  public CompletableFuture<Boolean> storeTentativeHold(Duration time, long patienceNanos) {
    claims.leftovers().add(claim.name(), holds.beginTentative(), holds::mayStand);
    return holds.set(time, patienceNanos);
  }

  @Override
  public boolean confirmHold() {
    CompletableFuture<Boolean> settled;
    synchronized (this) {
      // Under the monitor, or a release in between would undo a hold that its caller is given.
      settled = heldAt(timeline.now()) ? holds.endTentative() : null;
    }
    return settled != null && settled.complete(true);
  }

  @Override
  public void keep(Object object) {
    kept = object;
  }

  @Override
  public void close() {
    if (beginClose()) {
      timeline.awaitDone(claim.retired, Patience.RELEASE);
      noteIfLeftOver();
      reportLoss();
    }
  }

  /** Keeps no thread while the store is silent, so that a crowd of leases can end together. */
  @Override
  public CompletableFuture<Void> closeAsync() {
    if (!beginClose()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> closed = new CompletableFuture<>();
    Futures.whenDoneOrAfter(
        timeline,
        Patience.RELEASE,
        claim.retired,
        () -> {
          noteIfLeftOver();
          var unused = closed.completeAsync(this::reportLossToFuture, timeline::callBack);
        });
    return closed;
  }

  private @Nullable Void reportLossToFuture() {
    reportLoss();
    return null;
  }

  /** Returns false if it was closed already. */
  boolean beginClose() {
    // Reading the time left settles a passed deadline or a clock jump.
    var unused = remainingNanos();
    synchronized (this) {
      if (closed) {
        return false;
      }
      closed = true;
      lossActions = null;
    }
    release();
    return true;
  }

  synchronized void reportLoss() {
    if (lostBecause == null && !claim.retired.getNow(true)) {
      lostBecause = "the store no longer had it";
    }
    if (lostBecause != null) {
      throw lost();
    }
  }

  /** Releases without waiting for the store, or telling of a loss. */
  public void releaseUnheard() {
    synchronized (this) {
      closed = true;
    }
    release();
  }

  /** Keeps later calls from taking this grant for another's, until its release is done. */
  public void noteIfLeftOver() {
    claims.leftovers().add(claim.name(), claim.retired, holds::isBeingCancelled);
  }

  @Override
  public CompletableFuture<?> retired() {
    return claim.retired;
  }

  @Override
  public void undo() {
    holds.undo();
    releaseUnheard();
    noteIfLeftOver();
  }

  @Override
  public void shutDown() {
    lose("its Locks was closed");
    release();
  }

  private void release() {
    boolean holdIsTentative;
    synchronized (this) {
      if (releasing) {
        return;
      }
      releasing = true;
      alarm.cancel();
      renewal.remove(claim);
      holdIsTentative = holds.isTentative();
    }
    if (holdIsTentative) {
      holds.undo();
    }
    holds.afterLast(() -> claims.release(claim));
  }

  @Override
  public String toString() {
    return "Lease[" + Text.quoted(name()) + ", token " + token + "]";
  }
}
