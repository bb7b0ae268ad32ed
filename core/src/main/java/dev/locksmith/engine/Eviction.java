package dev.locksmith.engine;

import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.spi.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes a lock, its permits and its periods' claims away from their holders. */
final class Eviction {
  private final Engine engine;
  private final String name;
  private @Nullable LockUnavailableException unlisted;

  Eviction(Engine engine, String name) {
    this.engine = engine;
    this.name = Text.checked("a lock name", name);
  }

  /** Returns false if there was nothing to take. */
  boolean evict() throws InterruptedException {
    // All are looked up first, so that a successor's grant and claim are spared.
    return end(lookUp());
  }

  /** Returns false, and takes nothing, if the grant with that token has ended. */
  boolean evictIfStanding(long token) throws InterruptedException {
    List<LockInfo> grants = lookUp();
    // A listing is not atomic. Only a grant that outlasts it had no successor during it.
    for (LockInfo grant : lookUp()) {
      if (grant.token() == token && !Periods.isClaimOf(name, grant.name())) {
        return end(grants);
      }
    }
    if (unlisted != null) {
      throw unlisted;
    }
    return false;
  }

  private List<LockInfo> lookUp() throws InterruptedException {
    List<LockInfo> grants = new ArrayList<>();
    try {
      engine.<List<LockInfo>>ask(engine.store::list, Patience.LISTING).stream()
          .filter(info -> belongs(info.name()))
          .forEach(grants::add);
    } catch (LockUnavailableException e) {
      unlisted = Failures.isRefusal(e) ? null : e;
    }
    if (grants.stream().noneMatch(grant -> grant.name().equals(name))) {
      find(name).ifPresent(grants::add);
    }
    return grants;
  }

  private boolean end(List<LockInfo> grants) throws InterruptedException {
    // Holders stop side by side. They are awaited by token, since a store finds the lowest.
    grants.sort(Comparator.comparingLong(LockInfo::token));
    for (LockInfo grant : grants) {
      revoke(grant);
    }
    for (LockInfo grant : grants) {
      awaitEnd(grant);
    }
    if (unlisted != null) {
      throw new LockUnavailableException(
          "lock %s is evicted, but a period's claim or another of its holders may stand: %s"
              .formatted(Text.quoted(name), unlisted.getMessage()),
          unlisted);
    }
    return !grants.isEmpty();
  }

  private boolean belongs(String other) {
    return other.equals(name)
        || Periods.isClaimOf(name, other)
        || PermitSlots.isSlotOf(name, other);
  }

  private void revoke(LockInfo grant) throws InterruptedException {
    engine.<Object>ask(() -> engine.store.revoke(grant.name(), grant.token()), 0);
  }

  private void awaitEnd(LockInfo grant) throws InterruptedException {
    long giveUpAt = engine.time.nanoTime() + Patience.VERDICT;
    for (int pauses = 0; engine.time.nanoTime() - giveUpAt < 0; pauses++) {
      if (find(grant.name()).filter(now -> now.token() == grant.token()).isEmpty()) {
        return;
      }
      TimeUnit.NANOSECONDS.sleep(Backoff.pauseNanos(engine.time.random(), pauses));
      // Repeated, because a store that fails over can forget the mark.
      revoke(grant);
    }
    throw new LockUnavailableException(
        "lock "
            + Text.quoted(grant.name())
            + " is still taken: its holder does not honour eviction",
        null);
  }

  private Optional<LockInfo> find(String storedName) throws InterruptedException {
    return engine.ask(() -> engine.store.find(storedName), 0);
  }
}
