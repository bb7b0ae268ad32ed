package dev.locksmith.engine.inspect;

import dev.locksmith.Finding;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;

/** One client's calls that list, evict and check, which take no lock themselves. */
public final class Inspector {
  private final AsyncStore store;
  private final Timeline time;
  private final OpenClaims claims;
  private final NamePrefix prefix;
  private final Map<Lookups, CompletableFuture<?>> calls = new ConcurrentHashMap<>();

  public Inspector(AsyncStore store, Timeline time, OpenClaims claims, NamePrefix prefix) {
    this.store = store;
    this.time = time;
    this.claims = claims;
    this.prefix = prefix;
  }

  public List<LockInfo> list(String start) {
    String whole = prefix.forListing(start);
    return Lookups.asSeenByUsers(read(lookups -> lookups.startingWith(whole)), prefix);
  }

  public List<LockInfo> holders(String name) {
    String whole = prefix.forLooking(name);
    return Lookups.asSeenByUsers(read(lookups -> lookups.grantsOf(whole)), prefix);
  }

  public List<Finding> findings() {
    return read(Lookups::findings);
  }

  /** Waits for steps that take no lock, and fails them if the client is closed meanwhile. */
  public <T> T call(Supplier<CompletableFuture<T>> steps) {
    return read(lookups -> steps.get());
  }

  public boolean evict(String name, OptionalLong token) throws InterruptedException {
    return await(startEviction(name, token));
  }

  public boolean revoke(String name, long token) throws InterruptedException {
    return await(
        start(
            lookups -> new Eviction(lookups, store, time, prefix.forLooking(name)).endOnly(token)));
  }

  /** Evicts every holder, or all only while the grant with the token stands. */
  public CompletableFuture<Boolean> startEviction(String name, OptionalLong token) {
    return start(
        lookups -> {
          Eviction eviction = new Eviction(lookups, store, time, prefix.forLooking(name));
          return token.isEmpty() ? eviction.evict() : eviction.evictIfStanding(token.getAsLong());
        });
  }

  /** Fails the calls that are under way, whose alarms will ring no more. */
  public void close() {
    calls.values().forEach(call -> call.completeExceptionally(OpenClaims.closedMeanwhile()));
  }

  private <T> CompletableFuture<T> start(Function<Lookups, CompletableFuture<T>> steps) {
    claims.requireOpen();
    Lookups lookups = new Lookups(store, time);
    CompletableFuture<T> call = steps.apply(lookups);
    calls.put(lookups, call);
    Futures.whenDone(
        call,
        () -> {
          lookups.stop();
          calls.remove(lookups);
        });
    if (claims.isClosed()) {
      close();
    }
    return call;
  }

  private <T> T read(Function<Lookups, CompletableFuture<T>> steps) {
    try {
      return await(start(steps));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("interrupted before the store answered", e);
    }
  }

  private static <T> T await(CompletableFuture<T> call) throws InterruptedException {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof LockBusyException busy ? busy : Failures.unavailable(e);
    } finally {
      call.cancel(false);
    }
  }
}
