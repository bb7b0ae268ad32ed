package dev.locksmith;

import java.time.Duration;
import java.util.OptionalInt;

/**
 * One grant of a lock that is taken, as the store saw it. Times are measured by the store's clock.
 *
 * @param name the lock's name
 * @param mode how it is held
 * @param owner the holder's label
 * @param token the grant's fencing token, or 0 if another tool took the lock
 * @param age the time since the grant
 * @param timedHold what is left of its timed hold, or zero
 * @param waiters how many wait for it, where the store keeps a queue
 */
public record LockInfo(
    String name,
    Mode mode,
    String owner,
    long token,
    Duration age,
    Duration timedHold,
    OptionalInt waiters) {

  /** How a lock is held. */
  public enum Mode {
    /** By one holder. */
    EXCLUSIVE,
    /** By any number of readers. */
    SHARED,
    /** As one permit of a semaphore. */
    PERMIT
  }

  /** Counts negative times, from a hold that is over or a clock that stepped back, as zero. */
  public LockInfo {
    age = age.isNegative() ? Duration.ZERO : age;
    timedHold = timedHold.isNegative() ? Duration.ZERO : timedHold;
  }

  /** Describes an exclusive lock on a store that keeps no queue. */
  public static LockInfo exclusive(
      String name, String owner, long token, Duration age, Duration timedHold) {
    return new LockInfo(name, Mode.EXCLUSIVE, owner, token, age, timedHold, OptionalInt.empty());
  }

  /** Returns a copy with that name and mode. */
  public LockInfo as(String name, Mode mode) {
    return new LockInfo(name, mode, owner, token, age, timedHold, waiters);
  }

  /** Returns a copy that says how many wait. */
  public LockInfo withWaiters(int count) {
    return new LockInfo(name, mode, owner, token, age, timedHold, OptionalInt.of(count));
  }
}
