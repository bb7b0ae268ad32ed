package dev.locksmith;

import dev.locksmith.support.Causes;
import dev.locksmith.support.Daemons;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a repeated task on one instance of an application: whoever ran it last may run it again,
 * and the others may not until a period has passed, even if that instance exits. It is thread-safe;
 * keep one object for each task.
 */
public final class ExclusiveTimePeriodLock {
  /** For calls that wait for the store, which must not happen on the body's own threads. */
  private static final Executor THREADS = task -> Daemons.start("recipe", task);

  private final DistributedLock lock;
  private final Duration period;
  private final AtomicBoolean running = new AtomicBoolean();

  // The monitor guards these, and is held while the store is asked, only ever on our own threads.
  private @Nullable Lease lease;
  private long extendedAt;
  private boolean inUse;
  private boolean timerSet;

  /**
   * Names the lock, without asking the backend.
   *
   * @param holdLockFor how long the lock is kept from the start of each run
   * @throws IllegalArgumentException if that is not positive, or the store cannot time it
   */
  public ExclusiveTimePeriodLock(Locks locks, String lockId, Duration holdLockFor) {
    if (holdLockFor.isZero()) {
      throw new IllegalArgumentException("the time to hold the lock for must be positive");
    }
    lock = locks.lock(lockId).holdAtLeast(holdLockFor);
    period = holdLockFor;
  }

  /**
   * Takes the lock or extends this object's own, and runs the body. A body that fails releases the
   * lock; one that outlasts the period keeps it until it ends.
   *
   * @param body gives a stage whose value is not null
   * @return as {@link LockKeeper#tryLock}; empty also while an earlier call is still running
   */
  public <T> CompletableFuture<Optional<T>> tryToAcquireOrRenew(
      Function<Lease, ? extends CompletionStage<T>> body) {
    if (!running.compareAndSet(false, true)) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    CompletableFuture<Optional<T>> result = new CompletableFuture<>();
    THREADS.execute(() -> start(body, result));
    return result;
  }

  private <T> void start(
      Function<Lease, ? extends CompletionStage<T>> body, CompletableFuture<Optional<T>> result) {
    Lease held;
    try {
      held = extendOrAcquire();
    } catch (RuntimeException failure) {
      running.set(false);
      result.completeExceptionally(failure);
      return;
    }
    if (held == null) {
      running.set(false);
      result.complete(Optional.empty());
    } else {
      var unused =
          CompletableFuture.completedFuture(held)
              .thenCompose(body)
              .whenCompleteAsync((value, failure) -> finish(held, value, failure, result), THREADS);
    }
  }

  /** A loss comes before the body's own failure. */
  private <T> void finish(
      Lease held,
      @Nullable T value,
      @Nullable Throwable failure,
      CompletableFuture<Optional<T>> result) {
    try {
      end(held, failure != null);
    } catch (RuntimeException lost) {
      if (failure != null) {
        lost.addSuppressed(Causes.unwrapped(failure));
      }
      result.completeExceptionally(lost);
      return;
    }
    if (failure != null) {
      result.completeExceptionally(Causes.unwrapped(failure));
    } else if (value == null) {
      result.completeExceptionally(
          new NullPointerException(
              "the body ran and gave null, which would read as \"busy\": give a value"));
    } else {
      result.complete(Optional.of(value));
    }
  }

  private synchronized @Nullable Lease extendOrAcquire() {
    if (lease != null) {
      try {
        lease.holdFor(period);
      } catch (LockLostException lost) {
        release(lease);
      }
    }
    if (lease == null) {
      lease = lock.tryAcquire().orElse(null);
    }
    extendedAt = System.nanoTime();
    inUse = lease != null;
    return lease;
  }

  private synchronized void end(Lease held, boolean bodyFailed) {
    inUse = false;
    try {
      held.checkHeld();
    } finally {
      if (bodyFailed) {
        release(held);
      } else {
        releaseWhenDue();
      }
      running.set(false);
    }
  }

  private synchronized void releaseWhenDue() {
    if (lease == null || inUse) {
      return;
    }
    long left = period.toNanos() - (System.nanoTime() - extendedAt);
    if (left <= 0) {
      release(lease);
    } else if (!timerSet) {
      timerSet = true;
      CompletableFuture.delayedExecutor(left, TimeUnit.NANOSECONDS, THREADS)
          .execute(this::timerRang);
    }
  }

  private synchronized void timerRang() {
    timerSet = false;
    releaseWhenDue();
  }

  /** Cancels even a hold that is due: a store may end it late, and refuse our own next run. */
  private synchronized void release(Lease held) {
    lease = null;
    try (held) {
      held.holdFor(Duration.ZERO);
    } catch (LockException lostOrUnreachable) {
      // The hold then ends on its own time.
    }
  }
}
