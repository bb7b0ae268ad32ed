package dev.locksmith;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;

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
   * Makes one whole attempt, giving the store 5 s to answer. An interrupt ends it with {@link
   * LockUnavailableException} and stays set.
   */
  Optional<Lease> tryAcquire();

  /**
   * Waits for the lock up to the given time. The last attempt may take 2 s more; a wait of zero is
   * {@link #tryAcquire()}.
   */
  Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

  /** Like {@link #acquire()}. Cancelling the future gives up the place in the queue. */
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
   * Returns this lock, granted at most once in each period across all clients. This host's clock at
   * the call names the period: whole days by its calendar date, and other lengths counted from 1970
   * in UTC. Hosts agree while their clocks are within a period of each other.
   *
   * <p>Once a period is found taken, every {@code tryAcquire} gives an empty result, whatever is
   * left of its wait; {@link #acquire} waits for the next period instead. A run that fails keeps
   * its period. One that could not start gives it back with {@code lease.holdFor(Duration.ZERO)}.
   *
   * @throws IllegalArgumentException if the period is under 1 s, or the store cannot time two
   */
  DistributedLock oncePer(Duration period);

  /** Like {@link #oncePer(Duration)}, with periods of any length following this zone's time. */
  DistributedLock oncePer(Duration period, ZoneId zone);

  /**
   * Returns a re-entrant, thread-bound view without conditions. Views of one name from one {@link
   * Locks} share their count. Re-entering and the last unlock throw {@link LockLostException} if
   * the lease was lost.
   */
  Lock asJavaLock();
}
