package dev.locksmith;

/**
 * A service that runs while its candidate leads. Calls come one at a time, in the order that {@link
 * Election.Event} gives, on threads of the library. What they throw is logged.
 */
public interface ElectionListener {
  /**
   * Starts the work, or does it until interrupted: if the term ends before this call does, its
   * thread is interrupted. Throwing ends the term.
   *
   * @param lease gives the fencing token; the election closes it
   */
  void acquired(Lease lease);

  /**
   * Stops the work at once: the lock was evicted, or could not be renewed. At least a fifth of the
   * ttl is left before another can lead, unless this process was frozen or the store lost the lock.
   */
  void lost();

  /**
   * Stops the work because the candidate steps down. The lock is renewed until this returns. By
   * default it calls {@link #lost}.
   */
  default void releaseStarted() {
    lost();
  }

  /** Says that the lock has been given up. */
  default void released() {}
}
