package dev.locksmith.http;

import dev.locksmith.spi.Claim;
import java.util.concurrent.TimeUnit;

/** What is kept with a claim. Only its acquires, holds and release use it, one at a time. */
final class Ticket {
  /** The lease of its keys, or empty. */
  volatile String lease = "";

  /** The index at which it joined the queue, or 0. */
  volatile long place;

  private long sightedVersion;
  private long sightedAt;

  static Ticket of(Claim claim) {
    return claim.state(Ticket.class, Ticket::new);
  }

  /** Notes that a timed key, last changed at this index, exists by now. */
  synchronized void sight(long version) {
    if (version != sightedVersion) {
      sightedVersion = version;
      sightedAt = System.nanoTime();
    }
  }

  /**
   * Says whether this claim has seen a timed key stand for its whole time, with room for drift. The
   * store may keep it much longer: it has a least ttl, and a new leader restarts its timers.
   */
  synchronized boolean hasOutwaited(long version, long millis) {
    sight(version);
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - sightedAt) > millis + millis / 1000;
  }
}
