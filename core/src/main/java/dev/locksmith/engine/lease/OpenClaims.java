package dev.locksmith.engine.lease;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.engine.steps.EngineClaim;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Retry;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.engine.time.Warnings;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.support.Text;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** The claims for which one client still has steps to take, so that closing it ends them all. */
public final class OpenClaims {
  /** Only the claims from an outage's start can have reached the store, and they come first. */
  private static final int MOST_LINGERING = 32;

  private final Semaphore lingering = new Semaphore(MOST_LINGERING);
  private final AsyncStore store;
  private final Timeline time;
  private final Leftovers leftovers = new Leftovers();
  private final Set<EngineClaim> claims = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();

  public OpenClaims(AsyncStore store, Timeline time) {
    this.store = store;
    this.time = time;
  }

  public Leftovers leftovers() {
    return leftovers;
  }

  /** Throws {@link IllegalStateException} if the client is closed. */
  public void enrol(EngineClaim claim) {
    // Added before the check, so that a racing close either sees the claim or is seen.
    claims.add(claim);
    if (isClosed()) {
      retire(claim, true);
      requireOpen();
    }
  }

  /**
   * Frees whatever the store has for the claim. It tries at least until the grant has lapsed: some
   * stores take twice the ttl, and some count in whole seconds.
   */
  public void release(EngineClaim claim) {
    long untilLapsed = 2 * store.ttl().toNanos() + Patience.ANSWER;
    Retry<Boolean> release = Retry.start(time, untilLapsed, () -> store.release(claim));
    Futures.<Boolean>whenDone(
        release.result(),
        wasHeld -> retire(claim, wasHeld || release.hasFailed()),
        failure -> {
          if (Failures.isRefusal(failure) || isClosed() || !lingering.tryAcquire()) {
            retire(claim, true);
          } else {
            releaseOnceTheStoreIsBack(claim);
          }
        });
  }

  /** Some stores start every lease again when they come back, however long they were away. */
  private void releaseOnceTheStoreIsBack(EngineClaim claim) {
    Futures.whenDone(
        Retry.start(time, Patience.FOREVER, () -> store.release(claim)).result(),
        () -> {
          lingering.release();
          retire(claim, true);
        });
  }

  /**
   * Forgets a claim that needs no more steps.
   *
   * @param mayHaveHeld false if the store proved that the claim no longer held its lock
   */
  public void retire(EngineClaim claim, boolean mayHaveHeld) {
    claims.remove(claim);
    claim.retired.complete(mayHaveHeld);
  }

  /** Ends every claim, waits briefly for the releases, and closes the store and the timeline. */
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    List<EngineClaim> open = List.copyOf(claims);
    // Waiters first, or a release of ours could grant one of them the lock.
    open.stream().filter(claim -> !claim.hasLease()).forEach(EngineClaim::shutDown);
    open.forEach(EngineClaim::shutDown);
    long until = time.nanoTime() + Patience.RELEASE;
    open.forEach(claim -> time.awaitDone(claim.retired, until - time.nanoTime()));
    for (String name : leftovers.namesWithHolds()) {
      Warnings.log("a timed hold may stand on lock %s: evict it".formatted(Text.quoted(name)));
    }
    store.close();
    open.forEach(claim -> retire(claim, true));
    time.stop();
  }

  public boolean isClosed() {
    return closed.get();
  }

  public void requireOpen() {
    if (isClosed()) {
      throw new IllegalStateException("Locks is closed");
    }
  }

  public static LockUnavailableException closedMeanwhile() {
    return new LockUnavailableException("Locks was closed during the call", null);
  }
}
