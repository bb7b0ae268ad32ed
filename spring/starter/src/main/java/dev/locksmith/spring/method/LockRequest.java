package dev.locksmith.spring.method;

import dev.locksmith.DistributedLock;
import dev.locksmith.Locks;
import java.util.List;

/**
 * The locks that one call asks for.
 *
 * @param names in order and each once; several only if the mode is exclusive
 */
public record LockRequest(List<String> names, LockMode mode) {
  /** Returns the name that its lease has. */
  public String name() {
    return String.join(", ", names);
  }

  /** Returns the request for some of its names. */
  public LockRequest only(List<String> some) {
    return new LockRequest(some, mode);
  }

  public DistributedLock lockIn(Locks locks) {
    if (names.size() > 1) {
      return locks.lockAll(names);
    }
    if (mode.permits() > 0) {
      return locks.semaphore(name(), mode.permits());
    }
    return mode.shared() ? locks.sharedLock(name()) : locks.lock(name());
  }
}
