package dev.locksmith.spring.method;

/**
 * How a lock is held: alone, beside other readers, or as one of a semaphore's holders.
 *
 * @param permits the semaphore's size, or 0 for a lock that is none
 */
public record LockMode(boolean shared, int permits) {
  public boolean isExclusive() {
    return !shared && permits == 0;
  }

  /** Says whether a holder in this mode has all that the other mode promises. */
  public boolean covers(LockMode wanted) {
    return equals(wanted) || (isExclusive() && wanted.shared);
  }

  @Override
  public String toString() {
    if (isExclusive()) {
      return "an exclusive lock";
    }
    return shared ? "a shared lock" : "one of " + permits + " permits";
  }
}
