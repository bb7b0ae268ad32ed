package dev.locksmith.protocol;

/** How a claim shares its lock, as one number. A positive one is a semaphore's permits. */
public final class Sharing {
  /** With nobody. */
  public static final int EXCLUSIVE = 0;

  /** With any number of other shared claims. */
  public static final int SHARED = -1;

  private Sharing() {}
}
