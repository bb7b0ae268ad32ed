package dev.locksmith.memory;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One name's latest grant and its queue. Times are {@link System#nanoTime} values. */
final class MemoryLock {
  private final Set<Claim> queue = new LinkedHashSet<>();
  private @Nullable Claim holder;
  private String owner = "";
  private long token;
  private long grantedAt;
  private long leaseEndsAt;
  private long holdEndsAt;
  private boolean revoked;

  Attempt acquire(
      Claim claim, StoreSettings settings, boolean willWait, long now, LongSupplier tokens) {
    if (renew(claim, settings.ttl(), now)) {
      return Attempt.granted(token);
    }
    boolean taken = takenFor(now) > 0;
    if (!taken && (queue.isEmpty() || claim.equals(nextInTurn(now)))) {
      queue.remove(claim);
      holder = claim;
      owner = settings.owner();
      token = tokens.getAsLong();
      grantedAt = now;
      holdEndsAt = now;
      leaseEndsAt = now + settings.ttl().toNanos();
      revoked = false;
      return Attempt.granted(token);
    }
    if (willWait) {
      queue.add(claim);
    } else if (taken) {
      queue.remove(claim);
    }
    // The first waiter is being woken, but may yet give up.
    return taken
        ? Attempt.busyFor(Duration.ofNanos(takenFor(now)))
        : Attempt.undecided("an earlier waiter has its turn", Duration.ofMillis(5));
  }

  boolean renew(Claim claim, Duration ttl, long now) {
    boolean renewable = isLeasedBy(claim, now) && !revoked;
    if (renewable) {
      leaseEndsAt = now + ttl.toNanos();
    }
    return renewable;
  }

  boolean hold(Claim claim, Duration time, long now) {
    boolean allowed = isLeasedBy(claim, now) && !revoked;
    if (allowed) {
      holdEndsAt = now + time.toNanos();
    }
    return allowed;
  }

  boolean release(Claim claim, long now) {
    queue.remove(claim);
    boolean held = isLeasedBy(claim, now);
    if (held) {
      leaseEndsAt = now;
    }
    return held;
  }

  /** Returns the claim that must hear of it. */
  Optional<Claim> revoke(long token, long now) {
    if (this.token != token) {
      return Optional.empty();
    }
    revoked = true;
    holdEndsAt = now;
    return Optional.ofNullable(holder);
  }

  Optional<LockInfo> describe(String name, long now) {
    if (takenFor(now) <= 0) {
      return Optional.empty();
    }
    Duration age = Duration.ofNanos(now - grantedAt);
    Duration hold = Duration.ofNanos(holdEndsAt - now);
    return Optional.of(LockInfo.exclusive(name, owner, token, age, hold).withWaiters(queue.size()));
  }

  @Nullable Claim nextInTurn(long now) {
    return takenFor(now) > 0 || queue.isEmpty() ? null : queue.iterator().next();
  }

  boolean isIdle(long now) {
    return takenFor(now) <= 0 && queue.isEmpty();
  }

  private boolean isLeasedBy(Claim claim, long now) {
    return claim.equals(holder) && leaseEndsAt - now > 0;
  }

  private long takenFor(long now) {
    return holder == null ? 0 : Math.max(leaseEndsAt - now, holdEndsAt - now);
  }
}
