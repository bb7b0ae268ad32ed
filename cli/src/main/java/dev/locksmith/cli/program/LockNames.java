package dev.locksmith.cli.program;

/**
 * Checks a name before connecting, so that a wrong one is bad usage even while the store is down.
 */
public final class LockNames {
  private static final int MOST_BYTES = 254;

  private LockNames() {}

  /** Returns the name if it can be a lock's, and also a job's LOCKSMITH_LOCK. */
  public static String check(String name) {
    int bytes = OsStrings.encode(name).length;
    if (bytes == 0 || bytes > MOST_BYTES || !OsStrings.isText(name) || name.indexOf(0) >= 0) {
      throw Failure.usage("a lock name must be 1 to 254 bytes of UTF-8");
    }
    return name;
  }
}
