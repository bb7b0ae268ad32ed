package dev.locksmith;

import dev.locksmith.support.Text;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A named lock and the terms on which to take it. It is immutable and thread-safe.
 *
 * <p>An empty result always means that the store confirmed the lock as taken. When the store gives
 * no answer, a call throws {@link LockUnavailableException} instead. An acquire that ends without a
 * lease leaves nothing held.
 */
public interface DistributedLock {
  /** Returns the lock's name. */
  String name();

  /** Waits for the lock as long as it takes, through outages of the store too. */
  Lease acquire() throws InterruptedException;

  /**
   * Like {@link #tryAcquire(Duration)}, for a caller that cannot go on without the lock.
   *
   * @throws LockBusyException if the lock was still taken after the wait
   */
  default Lease acquire(Duration wait) throws InterruptedException {
    return tryAcquire(wait)
        .orElseThrow(() -> new LockBusyException("lock " + Text.quoted(name()) + " is busy"));
  }

  /**
   * Makes one whole attempt, giving the store 5 s to answer. An interrupt ends it with {@link
   * LockUnavailableException} and stays set.
   */
  Optional<Lease> tryAcquire();

  /**
   * Waits for the lock up to the given time. The last attempt may take 2 s more; a wait of zero is
   * {@link #tryAcquire()}.
   */
  Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

  /**
   * Like {@link #acquire()}. Cancelling this future gives up the place in the queue, but ending a
   * stage that depends on it does not, and its lease must be closed: prefer {@link #runAsync}.
   */
  CompletableFuture<Lease> acquireAsync();

  /** Like {@link #tryAcquire()}, and cancellable. */
  CompletableFuture<Optional<Lease>> tryAcquireAsync();

  /** Like {@link #tryAcquire(Duration)}, and cancellable. */
  CompletableFuture<Optional<Lease>> tryAcquireAsync(Duration wait);

  /**
   * Runs the task on this thread if the lock is free, and interrupts it if the lease is lost.
   *
   * @return the task's value, or empty if the lock was busy and the task did not run
   * @throws LockLostException if the lease was lost before the task ended
   */
  <T, E extends Exception> Optional<T> tryRun(LockedTask<T, E> task) throws E;

  /** Like {@link #tryRun(LockedTask)}, waiting for the lock up to the given time. */
  <T, E extends Exception> Optional<T> tryRun(Duration wait, LockedTask<T, E> task)
      throws E, InterruptedException;

  /** Like {@link #tryRun(LockedTask)}, waiting as long as it takes. The task may return null. */
  <T extends @Nullable Object, E extends Exception> T run(LockedTask<T, E> task)
      throws E, InterruptedException;

  /**
   * Like {@link #tryRun(LockedTask)}, for work without a result.
   *
   * @return false if the lock was busy and the action did not run
   */
  default <E extends Exception> boolean tryExecute(LockedAction<E> action) throws E {
    return tryRun(returningTrue(action)).isPresent();
  }

  /** Like {@link #tryExecute(LockedAction)}, waiting for the lock up to the given time. */
  default <E extends Exception> boolean tryExecute(Duration wait, LockedAction<E> action)
      throws E, InterruptedException {
    return tryRun(wait, returningTrue(action)).isPresent();
  }

  /** Like {@link #tryExecute(LockedAction)}, waiting as long as it takes. */
  default <E extends Exception> void execute(LockedAction<E> action)
      throws E, InterruptedException {
    run(returningTrue(action));
  }

  private static <E extends Exception> LockedTask<Boolean, E> returningTrue(
      LockedAction<E> action) {
    return lease -> {
      action.run(lease);
      return true;
    };
  }

  /**
   * Waits for the lock, starts the task on a thread of the library, and releases the lock when the
   * task's stage has completed. The future then has the stage's outcome, or {@link
   * LockLostException} if the lease was lost meanwhile; {@link Lease#onLost} tells the task.
   *
   * <p>Cancelling the future, or ending it with {@code orTimeout}, gives up the wait. A task that
   * has started keeps the lock until it ends.
   */
  <T> CompletableFuture<T> runAsync(Function<Lease, ? extends CompletionStage<T>> task);

  /**
   * Like {@link #runAsync}, waiting for the lock up to the given time. The result is empty if the
   * lock was busy, so the task's stage must not give null.
   */
  <T> CompletableFuture<Optional<T>> tryRunAsync(
      Duration wait, Function<Lease, ? extends CompletionStage<T>> task);

  /** Like {@link #tryRunAsync}, for work without a result. It gives false if the lock was busy. */
  CompletableFuture<Boolean> tryExecuteAsync(
      Duration wait, Function<Lease, ? extends CompletionStage<?>> action);

  /**
   * Returns this lock with a timed hold: it stays taken this long from the grant, even if its
   * holder releases or crashes sooner.
   *
   * @throws IllegalArgumentException if the store cannot time it, or it exceeds {@link #holdAtMost}
   */
  DistributedLock holdAtLeast(Duration time);

  /** Returns this lock with a cap: its lease is lost this long after the grant. */
  DistributedLock holdAtMost(Duration time);

  /**
   * Returns this lock, granted at most once in each period across all clients: a {@link Job} of the
   * lock's name with {@link Schedule#every}, but with a lock's patience and no retries. This host's
   * clock at the call names the period. Hosts agree while their clocks are within a period of each
   * other.
   *
   * <p>Once a period is found taken, every {@code tryAcquire} gives an empty result, whatever is
   * left of its wait; {@link #acquire} waits for the next period instead. A run that fails keeps
   * its period. One that could not start gives it back with {@code lease.holdFor(Duration.ZERO)}.
   *
   * <p>A task that throws is recorded as failed. A lease that you close yourself is recorded as a
   * success, for which its {@code close} may wait 5 s.
   *
   * @throws IllegalArgumentException if {@link Schedule#every} refuses the period
   */
  DistributedLock oncePer(Duration period);

  /** Like {@link #oncePer(Duration)}, with the job in {@linkplain Job#zone this zone}. */
  DistributedLock oncePer(Duration period, ZoneId zone);

  /**
   * Returns a re-entrant, thread-bound view without conditions. Views of one name from one {@link
   * Locks} share their count. Re-entering and the last unlock throw {@link LockLostException} if
   * the lease was lost.
   */
  Lock asJavaLock();
}
