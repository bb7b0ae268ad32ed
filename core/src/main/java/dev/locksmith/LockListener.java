package dev.locksmith;

/**
 * Hears every call to acquire that one {@link Locks} serves, for metrics and traces. It is called
 * on the caller's thread wherever the caller waits, and otherwise on a thread of the library. What
 * it throws is logged, and changes no outcome.
 */
@FunctionalInterface
public interface LockListener {
  /** What a call asks for. */
  enum Use {
    /** One exclusive lock. */
    EXCLUSIVE,
    /** A shared lock. */
    SHARED,
    /** A permit of a semaphore. */
    PERMIT,
    /** Several locks together. */
    SET,
    /** An attempt at a job's period, as {@link DistributedLock#oncePer} makes too. */
    JOB,
    /** A term of office. */
    ELECTION
  }

  /**
   * Hears how one call goes on. It hears exactly one of {@link #granted}, {@link #busy} and {@link
   * #failed}, and after a grant exactly one of {@link #released} and {@link #lost}.
   */
  interface Call {
    /** The caller is about to get its lease. */
    default void granted() {}

    /** The lock is taken, or the job's period has no attempt left for this call. */
    default void busy() {}

    /**
     * The call has ended without an answer.
     *
     * @param cause {@link InterruptedException} or {@link
     *     java.util.concurrent.CancellationException} if the caller gave up
     */
    default void failed(Throwable cause) {}

    /** The lease was closed while it was held. */
    default void released() {}

    /** The lease ended before its holder was done. */
    default void lost() {}
  }

  /**
   * Hears that a call begins, on the thread that makes it.
   *
   * @param name the lock's or the job's, as the caller gave it
   */
  Call asked(String name, Use use);
}
