package dev.locksmith.memory;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Claim;
import java.time.Duration;

/** One grant, which stands while its lease or its hold does. Times are {@link System#nanoTime}. */
final class MemoryGrant {
  final Claim claim;
  final long token;
  long leaseEndsAt;
  long holdEndsAt;
  boolean revoked;

  private final String owner;
  private final long grantedAt;

  MemoryGrant(Claim claim, String owner, long token, long now, Duration ttl) {
    this.claim = claim;
    this.owner = owner;
    this.token = token;
    grantedAt = now;
    holdEndsAt = now;
    leaseEndsAt = now + ttl.toNanos();
  }

  boolean isLeased(long now) {
    return leaseEndsAt - now > 0;
  }

  long nanosLeft(long now) {
    return Math.max(leaseEndsAt - now, holdEndsAt - now);
  }

  LockInfo describe(String name, long now) {
    Duration age = Duration.ofNanos(now - grantedAt);
    return LockInfo.exclusive(name, owner, token, age, Duration.ofNanos(holdEndsAt - now))
        .as(name, claim.sharing().mode());
  }
}
