package dev.locksmith;

/** A lock was taken, where the caller had no way to hear that as a result. Nothing was run. */
public class LockBusyException extends LockException {
  /** Makes a failure with a message that names the lock. */
  public LockBusyException(String message) {
    super(message, null);
  }
}
