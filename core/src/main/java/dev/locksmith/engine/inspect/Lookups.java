package dev.locksmith.engine.inspect;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Retry;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Page;
import dev.locksmith.support.DerivedNames;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The steps of one call that looks into a store. Each is repeated through a short outage. */
final class Lookups {
  private static final Comparator<LockInfo> BY_NAME_AND_TOKEN =
      Comparator.comparing(LockInfo::name).thenComparingLong(LockInfo::token);

  private final AsyncStore store;
  private final Timeline time;
  private volatile boolean stopped;

  Lookups(AsyncStore store, Timeline time) {
    this.store = store;
    this.time = time;
  }

  /** Makes no more steps, since the caller has gone. */
  void stop() {
    stopped = true;
  }

  /** Gives the grants of the lock with exactly this stored name. */
  CompletableFuture<List<LockInfo>> grantsOf(String storedName) {
    return step(() -> store.grantsOf(storedName), Patience.LISTING);
  }

  /** Gives the grants of all stored names with this prefix, each once, however many pages. */
  CompletableFuture<List<LockInfo>> startingWith(String prefix) {
    CompletableFuture<List<LockInfo>> all = new CompletableFuture<>();
    readFrom(prefix, null, new TreeSet<>(BY_NAME_AND_TOKEN), all);
    return all;
  }

  private void readFrom(
      String prefix,
      @Nullable String cursor,
      Set<LockInfo> grants,
      CompletableFuture<List<LockInfo>> all) {
    Futures.<Page<LockInfo>>whenDone(
        step(() -> store.list(prefix, cursor), Patience.LISTING),
        page -> {
          grants.addAll(page.items());
          if (page.next() == null) {
            all.complete(List.copyOf(grants));
          } else {
            readFrom(prefix, page.next(), grants, all);
          }
        },
        all::completeExceptionally);
  }

  CompletableFuture<List<Finding>> findings() {
    return step(store::inspect, Patience.LISTING);
  }

  CompletableFuture<?> revoke(LockInfo grant) {
    return this.<Object>step(() -> store.revoke(grant.name(), grant.token()), 0);
  }

  /** Completes on another stack, so that thousands of instant steps do not nest. */
  private <T> CompletableFuture<T> step(
      Supplier<? extends CompletableFuture<? extends T>> step, long graceNanos) {
    if (stopped) {
      return CompletableFuture.failedFuture(OpenClaims.closedMeanwhile());
    }
    return Retry.<T>start(time, Patience.ANSWER, step)
        .within(graceNanos)
        .thenApplyAsync(answer -> answer, time::soon);
  }

  /** Puts permits under their semaphores' names, and all in order of name and token. */
  static List<LockInfo> asSeenByUsers(Collection<LockInfo> stored, NamePrefix prefix) {
    return stored.stream()
        .map(DerivedNames::asSeenByUsers)
        .map(grant -> grant.as(prefix.shown(grant.name()), grant.mode()))
        .filter(grant -> !grant.name().isEmpty())
        .sorted(BY_NAME_AND_TOKEN)
        .toList();
  }
}
