package dev.locksmith.engine;

import dev.locksmith.JobAttempt;
import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.engine.lease.UndoableLease;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.support.Text;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A lease as its caller has it. The engine keeps only the lease behind it, and so can tell when an
 * open one has been dropped.
 */
sealed class CallersLease implements Lease permits CallersAttempt {
  private final Lease lease;
  private final Hearing hearing;

  CallersLease(Lease lease, Hearing hearing) {
    this.lease = lease;
    this.hearing = hearing;
  }

  /** Hands out a lease that its caller must close, and warns if it is dropped instead. */
  static Lease watched(UndoableLease grant, Hearing hearing, Timeline time) {
    CallersLease handedOut = new CallersLease(grant, hearing);
    grant.keep(time.warnWhenUnreachable(handedOut, () -> warningIfOpen(grant)));
    return handedOut;
  }

  /** Tells a job's attempt why its task has failed. Any other lease keeps no record. */
  static void noteFailure(Lease lease, Throwable failure) {
    if ((lease instanceof CallersLease callers ? callers.lease : lease) instanceof JobAttempt run) {
      run.fail(failure);
    }
  }

  /** It stays held, since some programs keep a lock for life in this way. */
  private static @Nullable String warningIfOpen(Lease lease) {
    return lease.isHeld()
        ? "the lease on lock "
            + Text.quoted(lease.name())
            + " is open, but no code can reach it any more, so it renews itself until its Locks is"
            + " closed: close every lease, or use run or runAsync"
        : null;
  }

  @Override
  public String name() {
    return lease.name();
  }

  @Override
  public long token() {
    return lease.token();
  }

  @Override
  public long tokenOf(String name) {
    return lease.tokenOf(name);
  }

  @Override
  public boolean isHeld() {
    return lease.isHeld();
  }

  @Override
  public void checkHeld() {
    lease.checkHeld();
  }

  @Override
  public Duration remaining() {
    return lease.remaining();
  }

  @Override
  public void onLost(Runnable action) {
    lease.onLost(action);
  }

  @Override
  public void holdFor(Duration time) {
    lease.holdFor(time);
  }

  @Override
  public void close() {
    try {
      lease.close();
      hearing.leaseEnded(false);
    } catch (LockLostException e) {
      hearing.leaseEnded(true);
      throw e;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    try {
      CompletableFuture<Void> closed = lease.closeAsync();
      return hearing.hasListener()
          ? closed.whenComplete((done, loss) -> hearing.leaseEnded(loss != null)).copy()
          : closed;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public String toString() {
    return lease.toString();
  }
}
