package dev.locksmith.memory;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Sharing;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One name's grants, oldest first, and its queue, which is served strictly in order. */
final class MemoryLock {
  private final Map<Claim, MemoryGrant> grants = new LinkedHashMap<>();
  private final Set<Claim> queue = new LinkedHashSet<>();

  /** An exclusive claim can always wait for the others to go; two other kinds cannot mix. */
  Optional<String> objectionTo(Claim claim, long now) {
    MemoryGrant oldest = oldest(now);
    Sharing held = oldest == null ? Sharing.EXCLUSIVE : oldest.claim.sharing();
    Sharing asked = claim.sharing();
    return held.equals(asked) || held.equals(Sharing.EXCLUSIVE) || asked.equals(Sharing.EXCLUSIVE)
        ? Optional.empty()
        : Optional.of("the lock is held as " + held + ", not as " + asked);
  }

  Attempt acquire(
      Claim claim, StoreSettings settings, boolean willWait, long now, LongSupplier tokens) {
    MemoryGrant own = grants.get(claim);
    if (own != null && renew(claim, settings.ttl(), now)) {
      return Attempt.granted(own.token);
    }
    if (queue.isEmpty() ? hasRoomFor(claim, now) : claim.equals(nextInTurn(now))) {
      queue.remove(claim);
      grants.remove(claim);
      MemoryGrant grant =
          new MemoryGrant(claim, settings.owner(), tokens.getAsLong(), now, settings.ttl());
      grants.put(claim, grant);
      return Attempt.granted(grant.token);
    }
    MemoryGrant oldest = oldest(now);
    // A waiter that is being woken may yet give up, and leave room.
    boolean taken = oldest != null && nextInTurn(now) == null;
    if (willWait) {
      queue.add(claim);
    } else if (taken) {
      queue.remove(claim);
    }
    return oldest != null && taken
        ? Attempt.busyFor(Duration.ofNanos(oldest.nanosLeft(now)))
        : Attempt.undecided("an earlier waiter has its turn", Duration.ofMillis(5));
  }

  boolean renew(Claim claim, Duration ttl, long now) {
    MemoryGrant grant = renewable(claim, now);
    if (grant != null) {
      grant.leaseEndsAt = now + ttl.toNanos();
    }
    return grant != null;
  }

  boolean hold(Claim claim, Duration time, long now) {
    MemoryGrant grant = renewable(claim, now);
    if (grant != null) {
      grant.holdEndsAt = now + time.toNanos();
    }
    return grant != null;
  }

  boolean release(Claim claim, long now) {
    queue.remove(claim);
    MemoryGrant grant = grants.get(claim);
    if (grant == null || !grant.isLeased(now)) {
      return false;
    }
    grant.leaseEndsAt = now;
    if (grant.nanosLeft(now) <= 0) {
      grants.remove(claim);
    }
    return true;
  }

  /** Returns the claim that must hear of it. */
  Optional<Claim> revoke(long token, long now) {
    for (MemoryGrant grant : grants.values()) {
      if (grant.token == token) {
        grant.revoked = true;
        grant.holdEndsAt = now;
        return Optional.of(grant.claim);
      }
    }
    return Optional.empty();
  }

  Stream<LockInfo> describe(String name, long now) {
    return grants.values().stream()
        .filter(grant -> grant.nanosLeft(now) > 0)
        .map(grant -> grant.describe(name, now).withWaiters(queue.size()));
  }

  @Nullable Claim nextInTurn(long now) {
    Claim first = queue.isEmpty() ? null : queue.iterator().next();
    return first != null && hasRoomFor(first, now) ? first : null;
  }

  boolean isIdle(long now) {
    return oldest(now) == null && queue.isEmpty();
  }

  private boolean hasRoomFor(Claim claim, long now) {
    MemoryGrant oldest = oldest(now);
    if (oldest == null || !oldest.claim.sharing().equals(claim.sharing())) {
      return oldest == null;
    }
    if (grants.size() >= claim.sharing().holders()) {
      grants.values().removeIf(grant -> grant.nanosLeft(now) <= 0);
    }
    return grants.size() < claim.sharing().holders();
  }

  /** Drops the grants before it that have run out. */
  private @Nullable MemoryGrant oldest(long now) {
    for (var standing = grants.values().iterator(); standing.hasNext(); standing.remove()) {
      MemoryGrant grant = standing.next();
      if (grant.nanosLeft(now) > 0) {
        return grant;
      }
    }
    return null;
  }

  private @Nullable MemoryGrant renewable(Claim claim, long now) {
    MemoryGrant grant = grants.get(claim);
    return grant != null && grant.isLeased(now) && !grant.revoked ? grant : null;
  }
}
