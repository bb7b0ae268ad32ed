package dev.locksmith.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A store's answer to one acquire step. */
public sealed interface Attempt {
  /** The claim holds the lock, for one ttl from no earlier than the start of this step. */
  static Attempt granted(long token) {
    return new Granted(token, null);
  }

  /** Another has the lock, and the store wakes nobody: waiters poll. */
  static Attempt busy() {
    return new Busy(null);
  }

  /** Another has the lock for at most this long unless it renews, and a release wakes waiters. */
  static Attempt busyFor(Duration remaining) {
    return new Busy(remaining);
  }

  /** The store cannot say yet. Even a caller that does not wait for locks waits through this. */
  static Attempt undecided(String reason, Duration askAgainAfter) {
    return new Undecided(reason, askAgainAfter);
  }

  /**
   * The claim holds the lock.
   *
   * @param token the fencing token
   * @param since when its ttl began at the earliest, if that is not the start of this step
   */
  record Granted(long token, @Nullable Moment since) implements Attempt {}

  /**
   * Another has the lock for certain.
   *
   * @param remaining when to ask again unless woken, or null to poll
   */
  record Busy(@Nullable Duration remaining) implements Attempt {}

  /**
   * No verdict, as after a restart of the store or a split vote.
   *
   * @param reason what to tell the user if that lasts
   * @param askAgainAfter when to ask again unless woken; the engine adds jitter
   */
  record Undecided(String reason, Duration askAgainAfter) implements Attempt {}
}
