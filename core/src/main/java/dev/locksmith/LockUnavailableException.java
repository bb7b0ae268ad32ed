package dev.locksmith;

import org.jspecify.annotations.Nullable;

/** The backend cannot be used, so nothing is known about the lock. */
public class LockUnavailableException extends LockException {
  /** Makes a failure with a message that names the cause. */
  public LockUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
