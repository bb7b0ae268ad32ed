package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.spring.method.LockRequest;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The use of one lease, from its wait to its release. Nested calls for its names share it, and the
 * release comes when they, and their work on other threads, have all ended.
 */
final class LockedCall {
  final LockRequest request;

  /** Null for a subscription, which belongs to no thread. */
  final @Nullable Thread thread;

  /** Each stops a subscription that waits for the lease or uses it. */
  final Set<Runnable> stoppers = ConcurrentHashMap.newKeySet();

  private final RunningCalls calls;

  private @Nullable ExtraHold extraHold;
  private Runnable endLease = () -> {};
  private Runnable afterRelease = () -> {};
  private int depth;
  private int futures;
  private int commitsOnThread;
  private boolean interruptPutOff;
  private boolean interruptedByUs;

  LockedCall(RunningCalls calls, LockRequest request, @Nullable Thread thread) {
    this.calls = calls;
    this.request = request;
    this.thread = thread;
  }

  synchronized @Nullable Lease lease() {
    return extraHold == null ? null : extraHold.lease;
  }

  /** Call it only after the grant. */
  synchronized ExtraHold extraHold() {
    return Objects.requireNonNull(extraHold);
  }

  synchronized void granted(ExtraHold extraHold, Runnable endLease, Runnable afterRelease) {
    this.endLease = endLease;
    this.extraHold = extraHold;
    this.afterRelease = afterRelease;
    if (interruptedByUs) {
      throw RunningCalls.closing();
    }
    extraHold.lease.onLost(this::interrupt);
  }

  void interrupt() {
    interruptThread();
    stoppers.forEach(Runnable::run);
  }

  private synchronized void interruptThread() {
    if (commitsOnThread > 0) {
      interruptPutOff = true;
    } else if (depth > 0 && thread != null) {
      interruptedByUs = true;
      thread.interrupt();
    }
  }

  void interruptIfWaiting() {
    synchronized (this) {
      if (extraHold != null) {
        return;
      }
      interruptThread();
    }
    stoppers.forEach(Runnable::run);
  }

  /** Puts interrupts off: one closes a virtual thread's socket, and hides the commit's outcome. */
  void commitBegins() {
    extraHold().commitBegins();
    synchronized (this) {
      if (Thread.currentThread() == thread) {
        commitsOnThread++;
      }
    }
  }

  void commitEnded() {
    extraHold().commitEnded();
    synchronized (this) {
      if (Thread.currentThread() == thread && --commitsOnThread == 0 && interruptPutOff) {
        interruptPutOff = false;
        interruptThread();
      }
    }
  }

  synchronized void enter() {
    depth++;
  }

  /** Ends an {@link #enter}. The last throws if the lease was lost. */
  void leave() {
    boolean last;
    synchronized (this) {
      if (--depth > 0) {
        return;
      }
      if (interruptedByUs) {
        // It was meant for the method, not for whatever this thread does next.
        Thread.interrupted();
      }
      last = futures == 0;
    }
    calls.left(this);
    if (last) {
      release();
    }
  }

  synchronized void futureBegan() {
    futures++;
  }

  /** Like {@link #futureBegan}, or returns false if the last user has left. */
  synchronized boolean tryKeep() {
    if (depth == 0 && futures == 0) {
      return false;
    }
    futures++;
    return true;
  }

  /** Ends a {@link #futureBegan}, and throws as {@link #leave} does. */
  void futureEnded() {
    synchronized (this) {
      notifyAll();
      if (--futures > 0 || depth > 0) {
        return;
      }
    }
    release();
  }

  /** Returns false if a future is still running after the wait. */
  synchronized boolean awaitFutures(long nanos) throws InterruptedException {
    long end = System.nanoTime() + nanos;
    while (futures > 0 && end - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
    return futures == 0;
  }

  private void release() {
    try {
      endLease.run();
    } finally {
      calls.ended(this);
      afterRelease.run();
    }
  }
}
