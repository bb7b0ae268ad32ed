package dev.locksmith.shedlock;

import java.time.Duration;
import java.util.Optional;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.jspecify.annotations.Nullable;

/** A task's lock together with the old provider's. It can be unlocked after a failed extension. */
final class PairedLock implements SimpleLock {
  private final SimpleLock ours;

  /** Null once it has been used up. */
  private @Nullable SimpleLock old;

  PairedLock(SimpleLock ours, SimpleLock old) {
    this.ours = ours;
    this.old = old;
  }

  /** The old lock goes first, so that the next holder of ours finds it free. */
  @Override
  public synchronized void unlock() {
    SimpleLock last = old;
    old = null;
    try {
      if (last != null) {
        last.unlock();
      }
    } finally {
      ours.unlock();
    }
  }

  @Override
  public synchronized Optional<SimpleLock> extend(Duration lockAtMostFor, Duration lockAtLeastFor) {
    SimpleLock extended =
        old == null ? null : old.extend(lockAtMostFor, lockAtLeastFor).orElse(null);
    old = extended;
    if (extended == null) {
      return Optional.empty();
    }
    Optional<SimpleLock> next = ours.extend(lockAtMostFor, lockAtLeastFor);
    if (next.isPresent()) {
      old = null;
    }
    return next.map(lock -> new PairedLock(lock, extended));
  }
}
