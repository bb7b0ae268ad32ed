package dev.locksmith.engine.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.engine.steps.EngineClaim;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Retry;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.engine.time.Warnings;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Store;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends one lease's timed holds to the store in order, and keeps its release behind them.
 *
 * <p>A hold that is left behind makes others skip their job. So a cancellation is repeated until
 * the store takes it, and revokes the grant if its lease has lapsed by then.
 */
public final class TimedHolds {
  /** What the store has, as far as its answers tell. */
  private enum Stored {
    NOTHING,
    A_HOLD,
    /** A hold was sent and not answered, so it may even arrive after a later step. */
    UNKNOWN
  }

  private final AsyncStore store;
  private final Timeline timeline;
  private final EngineClaim claim;
  private final long token;

  private @Nullable Retry<Boolean> last;
  private Stored stored = Stored.NOTHING;
  private long longestNanos;
  private boolean lastIsCancellation;
  private boolean sealed;
  private boolean undone;

  /** Is set while no caller has the hold that was sent, and completes when that is settled. */
  private @Nullable CompletableFuture<Boolean> tentative;

  TimedHolds(AsyncStore store, Timeline timeline, EngineClaim claim, long token) {
    this.store = store;
    this.timeline = timeline;
    this.claim = claim;
    this.token = token;
  }

  /** Throws {@link IllegalArgumentException} unless the store can time such a hold. */
  public static void check(Duration hold, Store store) {
    if (hold.isNegative()) {
      throw new IllegalArgumentException("a timed hold must not be negative");
    }
    if (hold.compareTo(store.longestHold()) > 0) {
      throw new IllegalArgumentException(
          "this backend cannot time a hold longer than %d hours"
              .formatted(store.longestHold().toHours()));
    }
  }

  /** Makes the next hold tentative. Gives false if the claim retires before a caller has it. */
  CompletableFuture<Boolean> beginTentative() {
    CompletableFuture<Boolean> settled = new CompletableFuture<>();
    synchronized (this) {
      tentative = settled;
    }
    Futures.whenDone(claim.retired, () -> settled.complete(false));
    return settled;
  }

  /** Returns what {@link #beginTentative} gave, for the caller to complete outside its monitor. */
  synchronized @Nullable CompletableFuture<Boolean> endTentative() {
    CompletableFuture<Boolean> settled = tentative;
    tentative = null;
    return settled;
  }

  synchronized boolean isTentative() {
    return tentative != null;
  }

  /** Gives false if the lease is no longer ours. */
  CompletableFuture<Boolean> set(Duration time, long patienceNanos) {
    // Stores count in milliseconds, and a hold must never end early.
    Duration rounded = Duration.ofMillis(time.plusNanos(999_999).toMillis());
    Retry<Boolean> hold = new Retry<>(timeline, patienceNanos, () -> send(rounded));
    Retry<Boolean> previous;
    synchronized (this) {
      if (sealed || undone) {
        return completedFuture(false);
      }
      longestNanos = Math.max(longestNanos, Patience.nanos(rounded));
      previous = last;
      last = hold;
      lastIsCancellation = false;
    }
    return startAfter(previous, hold);
  }

  private CompletableFuture<Boolean> send(Duration time) {
    Stored before = record(Stored.UNKNOWN);
    return store
        .hold(claim, token, time)
        .whenComplete(
            (ours, failure) -> {
              if (before != Stored.UNKNOWN && (failure == null || Failures.isRefusal(failure))) {
                record(failure == null && ours ? Stored.A_HOLD : before);
              }
            });
  }

  /** Cancels the hold on its holder's wish. Gives false if the lease is no longer ours. */
  CompletableFuture<Boolean> cancel() {
    Retry<Boolean> cancellation;
    Retry<Boolean> previous;
    synchronized (this) {
      long patience = Patience.ANSWER + store.ttl().toNanos() + longestNanos;
      cancellation = new Retry<>(timeline, patience, sealed ? this::revoke : this::sendZero);
      previous = last;
      last = cancellation;
      lastIsCancellation = true;
    }
    return startAfter(previous, cancellation);
  }

  void cancelAndWait() {
    CompletableFuture<Boolean> cancelled = cancel();
    timeline.awaitDone(cancelled, Patience.ANSWER);
    var unused = answerOf(cancelled);
  }

  /** Takes a step that has been waited for, and reports an outage unless it has an answer. */
  static boolean answerOf(CompletableFuture<Boolean> step) {
    if (!step.isDone() || step.isCompletedExceptionally()) {
      throw Failures.unavailable(step.handle((value, failure) -> failure).getNow(null));
    }
    return step.join();
  }

  /** Cancels the hold, if there is one, of a grant that is about to be released unused. */
  public void undo() {
    synchronized (this) {
      boolean needless = last == null || undone;
      undone = true;
      if (needless) {
        return;
      }
    }
    Futures.<Boolean>whenDone(
        cancel(),
        cancelled -> {},
        failure -> {
          if (mayStand()) {
            Warnings.logSoon(
                timeline, mayStandOn(claim.name()) + ": " + Failures.describe(failure));
          }
        });
  }

  private CompletableFuture<Boolean> sendZero() {
    return store
        .hold(claim, token, Duration.ZERO)
        .thenCompose(
            ours -> {
              boolean cancelled;
              synchronized (this) {
                // Only a revocation stops a hold that arrives late, but it ends the lease too.
                cancelled = ours && !(undone && stored == Stored.UNKNOWN);
                if (cancelled && stored == Stored.A_HOLD) {
                  stored = Stored.NOTHING;
                }
              }
              return cancelled ? completedFuture(true) : revoke();
            });
  }

  private CompletableFuture<Boolean> revoke() {
    if (!mayStand()) {
      return completedFuture(false);
    }
    return store
        .revoke(claim.storedName(), token)
        .thenApply(
            done -> {
              record(Stored.NOTHING);
              return false;
            });
  }

  /** Returns what was known before. */
  private synchronized Stored record(Stored now) {
    Stored before = stored;
    stored = now;
    return before;
  }

  synchronized boolean mayStand() {
    return stored != Stored.NOTHING;
  }

  synchronized boolean isBeingCancelled() {
    return lastIsCancellation && mayStand();
  }

  public static String mayStandOn(String name) {
    return "a timed hold may stand on lock %s, until this process can undo it or the lock is evicted"
        .formatted(Text.quoted(name));
  }

  /** Refuses further holds, and runs the action once those already asked for are settled. */
  void afterLast(Runnable action) {
    Retry<Boolean> previous;
    synchronized (this) {
      sealed = true;
      previous = last;
    }
    if (previous == null) {
      action.run();
    } else {
      Futures.whenDone(previous.result(), action);
    }
  }

  private static CompletableFuture<Boolean> startAfter(
      @Nullable Retry<Boolean> previous, Retry<Boolean> next) {
    if (previous == null) {
      next.begin();
    } else {
      previous.stopRepeating();
      Futures.whenDone(previous.result(), next::begin);
    }
    return next.result();
  }
}
