package dev.locksmith.mongodb;

import java.util.HashSet;
import java.util.Set;

/** Tells the names that this client takes again and again, for which spare tokens pay. */
final class FrequentNames {
  private final Set<String> granted = new HashSet<>();
  private long forgetAt = System.nanoTime();

  /** Notes a grant, and says whether the name had another within the life of a spare token. */
  synchronized boolean isRepeat(String name) {
    long now = System.nanoTime();
    if (now - forgetAt >= 0) {
      granted.clear();
      forgetAt = now + TokenCounters.SPARES_LAST.toNanos();
    }
    return !granted.add(name);
  }
}
