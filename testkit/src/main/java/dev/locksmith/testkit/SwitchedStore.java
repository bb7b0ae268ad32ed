package dev.locksmith.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.AsyncRecords;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Moment;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One connection to the memory backend, under the faults of a {@link TestLocks}. */
record SwitchedStore(AsyncStore store, Switches switches) implements AsyncStore {
  private static final String UNAVAILABLE = "the test has made the store unavailable";

  /** What all connections of one test share. */
  static final class Switches {
    /** The claims that hold, each with the store that granted it. */
    private final Map<Claim, AsyncStore> grants = new ConcurrentHashMap<>();

    private volatile boolean available = true;

    void setAvailable(boolean available) {
      this.available = available;
    }

    /** Holders hear of the loss before the lock is free, as they do on a real store. */
    boolean loseGrantsOf(String name) {
      List<Claim> losers =
          grants.keySet().stream().filter(claim -> claim.name().equals(name)).toList();
      for (Claim claim : losers) {
        AsyncStore store = grants.remove(claim);
        if (store != null) {
          claim.wake();
          store.release(claim).join();
        }
      }
      return !losers.isEmpty();
    }
  }

  /** The engine does not repeat a refusal, so the caller hears of it at once. */
  private static StoreException refusal() {
    return StoreException.refusal(UNAVAILABLE, null);
  }

  private static <T> CompletableFuture<T> outage() {
    return failedFuture(StoreException.outage(UNAVAILABLE, null));
  }

  @Override
  public CompletableFuture<Attempt> acquire(Claim claim, boolean willWait) {
    if (!switches.available) {
      return willWait ? outage() : failedFuture(refusal());
    }
    return store
        .acquire(claim, willWait)
        .thenApply(
            attempt -> {
              if (attempt instanceof Attempt.Granted) {
                switches.grants.put(claim, store);
              }
              return attempt;
            });
  }

  @Override
  public CompletableFuture<Optional<Moment>> renew(Claim claim, long token) {
    if (!switches.grants.containsKey(claim)) {
      return completedFuture(Optional.empty());
    }
    return switches.available ? store.renew(claim, token) : outage();
  }

  @Override
  public CompletableFuture<Boolean> hold(Claim claim, long token, Duration time) {
    return switches.available ? store.hold(claim, token, time) : failedFuture(refusal());
  }

  /** Releases get through, or each {@code close} would wait 2 s. */
  @Override
  public CompletableFuture<Boolean> release(Claim claim) {
    switches.grants.remove(claim);
    return store.release(claim);
  }

  @Override
  public CompletableFuture<?> revoke(String name, long token) {
    return switches.available ? store.revoke(name, token) : failedFuture(refusal());
  }

  @Override
  public CompletableFuture<List<LockInfo>> grantsOf(String name) {
    return switches.available ? store.grantsOf(name) : failedFuture(refusal());
  }

  @Override
  public CompletableFuture<Page<LockInfo>> list(String prefix, @Nullable String cursor) {
    return switches.available ? store.list(prefix, cursor) : failedFuture(refusal());
  }

  @Override
  public AsyncRecords records() throws StoreException {
    if (!switches.available) {
      throw refusal();
    }
    return store.records();
  }

  @Override
  public Duration ttl() {
    return store.ttl();
  }

  @Override
  public Set<LockInfo.Mode> modes() {
    return store.modes();
  }

  @Override
  public void close() {
    store.close();
  }
}
