package dev.locksmith;

import org.jspecify.annotations.Nullable;

/** The parent of Locksmith's failures. A busy lock is not one: it gives an empty result. */
public class LockException extends RuntimeException {
  /** Makes a failure with a message fit to show to a user. */
  public LockException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
