package dev.locksmith;

import org.jspecify.annotations.Nullable;

/** A lease ended before its holder was done, so another may have held the lock meanwhile. */
public class LockLostException extends LockException {
  /** Makes a failure with a message that names the lock and how it was lost. */
  public LockLostException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
