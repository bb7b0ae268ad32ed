package dev.locksmith.engine.inspect;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.engine.job.JobUpkeep;
import dev.locksmith.engine.steps.StepLayers;
import dev.locksmith.engine.time.Backoff;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a lock, its permits and its periods' markers away from their holders. */
final class Eviction {
  private static final int PIPELINED_STEPS = 200;

  private record Identity(String name, long token) {
    Identity(LockInfo grant) {
      this(grant.name(), grant.token());
    }
  }

  private final Lookups lookups;
  private final AsyncStore store;
  private final Timeline time;
  private final String name;

  /** Why the permits and markers could not be found, on a store that can list. */
  private volatile @Nullable LockUnavailableException unlisted;

  Eviction(Lookups lookups, AsyncStore store, Timeline time, String name) {
    this.store = store;
    this.lookups = lookups;
    this.time = time;
    this.name = name;
  }

  /** Gives false if there was nothing to take. */
  CompletableFuture<Boolean> evict() {
    // All are looked up first, so that a successor's grant and marker are spared.
    return lookUp().thenCompose(this::end);
  }

  /** Gives false, and takes nothing, if the grant with that token has ended. */
  CompletableFuture<Boolean> evictIfStanding(long token) {
    return lookUp()
        .thenCompose(
            grants ->
                // The look-up is not atomic. Only a grant that outlasts it had no successor in it.
                standing(grants.stream().filter(grant -> isNamedBy(token, grant)).toList())
                    .thenCompose(named -> named.isEmpty() ? foundNothing() : end(grants)));
  }

  /** Takes no other grant. Gives false if the one with that token has ended. */
  CompletableFuture<Boolean> endOnly(long token) {
    return lookups
        .grantsOf(name)
        .thenCompose(all -> end(all.stream().filter(grant -> grant.token() == token).toList()));
  }

  private boolean isNamedBy(long token, LockInfo grant) {
    return grant.token() == token && !DerivedNames.isPeriodMarkerOf(name, grant.name());
  }

  private CompletableFuture<Boolean> foundNothing() {
    LockUnavailableException failure = unlisted;
    return failure == null ? completedFuture(false) : failedFuture(failure);
  }

  private CompletableFuture<List<LockInfo>> lookUp() {
    return lookups
        .grantsOf(name)
        .thenCompose(
            own ->
                lookups
                    .startingWith(DerivedNames.prefixOf(name))
                    .exceptionally(this::noteUnlisted)
                    .thenApply(others -> withDerived(own, others)));
  }

  private List<LockInfo> noteUnlisted(Throwable failure) {
    unlisted = Failures.isRefusal(failure) ? null : Failures.unavailable(failure);
    return List.of();
  }

  private List<LockInfo> withDerived(List<LockInfo> own, List<LockInfo> others) {
    List<LockInfo> grants = new ArrayList<>(own);
    for (LockInfo other : others) {
      if (DerivedNames.isPeriodMarkerOf(name, other.name())
          || DerivedNames.isPermitOf(name, other.name())) {
        grants.add(other);
      }
    }
    return grants;
  }

  private CompletableFuture<Boolean> end(List<LockInfo> grants) {
    return revokeUntilEnded(grants, time.nanoTime() + Patience.VERDICT, 0)
        .thenCompose(ended -> freePeriods(grants))
        .thenApply(
            ended -> {
              LockUnavailableException failure = unlisted;
              if (failure != null) {
                throw new LockUnavailableException(
                    "lock %s is evicted, but a period's marker or another of its holders may stand: %s"
                        .formatted(Text.quoted(name), failure.getMessage()),
                    failure);
              }
              return !grants.isEmpty();
            });
  }

  /** A job's record keeps its period taken too, so it must hear that the marker has ended. */
  private CompletableFuture<?> freePeriods(List<LockInfo> ended) {
    String job = DerivedNames.withoutPeriod(name);
    Set<Long> markers =
        ended.stream()
            .filter(grant -> DerivedNames.isPeriodMarkerOf(job, grant.name()))
            .map(LockInfo::token)
            .collect(Collectors.toSet());
    return markers.isEmpty()
        ? completedFuture(true)
        : new JobUpkeep(store, time, job).freePeriodsOf(markers);
  }

  /** Revokes all before it waits, so that holders stop side by side, and again after each pause. */
  private CompletableFuture<Boolean> revokeUntilEnded(
      List<LockInfo> grants, long giveUpAt, int pauses) {
    return inBatches(grants, lookups::revoke)
        .thenCompose(revoked -> standing(grants))
        .thenCompose(
            left -> {
              if (left.isEmpty()) {
                return completedFuture(true);
              }
              if (time.nanoTime() - giveUpAt >= 0) {
                throw new LockUnavailableException(
                    "lock %s is still taken: its holder does not honour eviction"
                        .formatted(Text.quoted(left.get(0).name())),
                    null);
              }
              // A store that fails over can forget a revocation.
              return Futures.after(time, Backoff.pauseNanos(time.random(), pauses))
                  .thenCompose(paused -> revokeUntilEnded(left, giveUpAt, pauses + 1));
            });
  }

  /** Gives those of the grants that the store still has. */
  private CompletableFuture<List<LockInfo>> standing(List<LockInfo> grants) {
    Set<Identity> found = ConcurrentHashMap.newKeySet();
    return inBatches(
            grants.stream().map(LockInfo::name).distinct().toList(),
            stored ->
                lookups
                    .grantsOf(stored)
                    .thenAccept(now -> now.forEach(grant -> found.add(new Identity(grant)))))
        .thenApply(
            read -> grants.stream().filter(grant -> found.contains(new Identity(grant))).toList());
  }

  /** Takes a few steps at a time, so that many readers share commits and do not flood the store. */
  private <T> CompletableFuture<?> inBatches(
      List<T> items, Function<T, CompletableFuture<?>> step) {
    CompletableFuture<?> last = completedFuture(true);
    // Steps on threads would only queue there, or collide on one row or record.
    int size = StepLayers.isPipelined(store) ? PIPELINED_STEPS : 1;
    for (int first = 0; first < items.size(); first += size) {
      List<T> batch = items.subList(first, Math.min(items.size(), first + size));
      last =
          last.thenCompose(
              done ->
                  CompletableFuture.allOf(
                      batch.stream().map(step).toArray(CompletableFuture<?>[]::new)));
    }
    return last;
  }
}
