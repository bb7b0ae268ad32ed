package dev.locksmith.spi;

import dev.locksmith.LockInfo.Mode;

/**
 * With whom a claim shares its lock.
 *
 * @param mode the kind of claim
 * @param holders how many claims of this very sharing may hold the lock together
 */
public record Sharing(Mode mode, int holders) {
  /** With nobody. */
  public static final Sharing EXCLUSIVE = new Sharing(Mode.EXCLUSIVE, 1);

  /** With any other shared claims. */
  public static final Sharing SHARED = new Sharing(Mode.SHARED, Integer.MAX_VALUE);

  /** With others of a semaphore that has so many permits. */
  public static Sharing permits(int permits) {
    return new Sharing(Mode.PERMIT, permits);
  }

  @Override
  public String toString() {
    return switch (mode) {
      case EXCLUSIVE -> "an exclusive lock";
      case SHARED -> "a shared lock";
      case PERMIT -> "a semaphore of " + holders + " permits";
    };
  }
}
