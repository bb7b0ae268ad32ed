package dev.locksmith.engine;

import dev.locksmith.LockLostException;
import dev.locksmith.spi.Moment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A grant from its hand-out to its release: renewal, the deadline, and loss.
 *
 * <p>State changes under the monitor, and the store is called outside it. The lease stops counting
 * as held before its release is sent. A lost lease is not released until its holder closes it or
 * its deadline passes, so that an evicted holder has time to stop before a successor starts.
 */
final class HeldLease implements Pending.Grant, Bid.Driver {
  private static final long CONFIRM_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LEAST_RENEWAL_GAP = TimeUnit.MILLISECONDS.toNanos(10);

  private final Engine engine;
  private final Bid bid;
  private final long token;
  private final LeaseClock clock;
  private final Timeline.Alarm alarm;
  private final TimedHolds holds;

  private long renewAt;
  private int failedRenewals;
  private @Nullable Throwable lastFailure;
  private @Nullable String lostBecause;
  private boolean closed;
  private boolean releasing;
  private @Nullable List<Runnable> lossActions;

  private HeldLease(Engine engine, Bid bid, Terms terms, long token, Moment since) {
    this.engine = engine;
    this.bid = bid;
    this.token = token;
    clock = new LeaseClock(engine.ttlNanos, since, terms.atMost(), engine.time.now());
    alarm = engine.time.alarm(this::tick);
    holds = new TimedHolds(engine, bid, token);
    renewAt = clock.renewalDueAt();
  }

  static HeldLease start(Engine engine, Bid bid, Terms terms, long token, Moment since) {
    HeldLease lease = new HeldLease(engine, bid, terms, token, since);
    lease.arm();
    bid.driveBy(lease);
    if (engine.isClosed()) {
      lease.shutDown();
    }
    return lease;
  }

  @Override
  public String name() {
    return bid.name();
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
      Moment now = engine.time.now();
      if (!heldAt(now)) {
        return 0;
      }
      if (!clock.wallClockPassedDeadline(now)) {
        return clock.deadline() - now.nanos();
      }
    }
    // Either the host was suspended or its clock was set. Only the store can tell which.
    engine.time.awaitDone(renew(), CONFIRM_NANOS);
    synchronized (this) {
      Moment now = engine.time.now();
      if (clock.wallClockPassedDeadline(now)) {
        lose("the host was suspended or its clock jumped, and the store did not confirm it");
      }
      return heldAt(now) ? clock.deadline() - now.nanos() : 0;
    }
  }

  /** Also makes a passed deadline final. Call it under the monitor. */
  private boolean heldAt(Moment now) {
    if (now.nanos() - clock.deadline() >= 0 && lostBecause == null) {
      lose(
          clock.isCapped()
              ? "its time to hold at most ran out"
              : "it was not renewed in time: " + Failures.describe(lastFailure));
    }
    return lostBecause == null && !closed;
  }

  private synchronized void lose(String reason) {
    if (lostBecause != null || closed) {
      return;
    }
    lostBecause = reason;
    if (lossActions != null) {
      lossActions.forEach(engine.time::callBack);
      lossActions = null;
    }
  }

  private synchronized LockLostException lost() {
    String fate = lostBecause == null ? "was released" : "was lost: " + lostBecause;
    return new LockLostException("lock " + Labels.quoted(name()) + " " + fate, null);
  }

  @Override
  public void onLost(Runnable action) {
    synchronized (this) {
      if (heldAt(engine.time.now())) {
        if (lossActions == null) {
          lossActions = new ArrayList<>();
        }
        lossActions.add(action);
      }
      if (lostBecause == null) {
        return;
      }
    }
    engine.time.callBack(action);
  }

  private void tick() {
    boolean expired;
    boolean held;
    synchronized (this) {
      Moment now = engine.time.now();
      held = heldAt(now);
      expired = now.nanos() - clock.deadline() >= 0;
      // A renewal that hangs on a dead connection must not keep the next from starting.
      renewAt = now.nanos() + engine.ttlNanos / 6;
    }
    if (expired) {
      release();
    } else if (held) {
      wake();
    }
    // Last, so that a renewal that is answered at once sets the alarm only once.
    arm();
  }

  private synchronized void arm() {
    if (!releasing) {
      long deadline = clock.deadline();
      alarm.setAt(lostBecause == null && renewAt - deadline < 0 ? renewAt : deadline);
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
      if (!heldAt(engine.time.now())) {
        return CompletableFuture.completedFuture(false);
      }
    }
    Futures.<Optional<Moment>>whenDone(
        engine.store.renew(bid, token),
        since -> {
          since.ifPresentOrElse(this::renewed, this::denied);
          done.complete(true);
        },
        failure -> {
          renewalFailed(failure);
          done.complete(false);
        });
    return done;
  }

  private synchronized void renewed(Moment since) {
    Moment now = engine.time.now();
    if (heldAt(now)) {
      clock.renewed(since);
      failedRenewals = 0;
      lastFailure = null;
      renewAt = now.nanos() + Math.max(clock.renewalDueAt() - now.nanos(), LEAST_RENEWAL_GAP);
      arm();
    }
  }

  private void denied() {
    lose("it was evicted, or the store no longer has it");
  }

  private synchronized void renewalFailed(Throwable failure) {
    lastFailure = failure;
    long pause =
        Math.min(Backoff.pauseNanos(engine.time.random(), failedRenewals++), engine.ttlNanos / 20);
    renewAt = engine.time.nanoTime() + pause;
    arm();
  }

  @Override
  public void holdFor(Duration time) {
    engine.checkHold(time);
    checkHeld();
    CompletableFuture<Boolean> stored = storeHold(time);
    engine.time.awaitDone(stored, Patience.ANSWER);
    if (!stored.isDone() || stored.isCompletedExceptionally()) {
      throw Failures.unavailable(stored.handle((value, failure) -> failure).getNow(null));
    }
    if (!stored.join()) {
      denied();
      throw lost();
    }
  }

  /** For a part of a set of locks, whose cap runs from when the set is whole. */
  synchronized void capFromNow(Duration atMost) {
    clock.capAfter(atMost, engine.time.now());
    arm();
  }

  CompletableFuture<Boolean> storeHold(Duration time) {
    return holds.set(time);
  }

  @Override
  public void close() {
    if (beginClose()) {
      engine.time.awaitDone(bid.retired, Patience.RELEASE);
      reportLoss();
    }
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
    if (lostBecause == null && !bid.retired.getNow(true)) {
      lostBecause = "the store no longer had it";
    }
    if (lostBecause != null) {
      throw lost();
    }
  }

  /** Releases without waiting for the store, or telling of a loss. */
  void releaseUnheard() {
    synchronized (this) {
      closed = true;
    }
    release();
  }

  /** Completes when the release is done or given up. */
  CompletableFuture<?> retired() {
    return bid.retired;
  }

  @Override
  public void undo() {
    holds.cancelIfAny();
    releaseUnheard();
  }

  @Override
  public void shutDown() {
    lose("its Locks was closed");
    release();
  }

  private void release() {
    synchronized (this) {
      if (releasing) {
        return;
      }
      releasing = true;
      alarm.cancel();
    }
    holds.afterLast(() -> engine.release(bid));
  }

  @Override
  public String toString() {
    return "Lease[" + Labels.quoted(name()) + ", token " + token + "]";
  }
}
