package dev.locksmith.engine;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends one lease's timed holds to the store in order, and keeps its release behind them. */
final class TimedHolds {
  private final Engine engine;
  private final Bid bid;
  private final long token;
  private @Nullable CompletableFuture<Boolean> last;
  private boolean sealed;

  TimedHolds(Engine engine, Bid bid, long token) {
    this.engine = engine;
    this.bid = bid;
    this.token = token;
  }

  /** Gives false if the lease is no longer ours. */
  CompletableFuture<Boolean> set(Duration time) {
    CompletableFuture<Boolean> stored = new CompletableFuture<>();
    CompletableFuture<Boolean> previous;
    synchronized (this) {
      if (sealed) {
        return CompletableFuture.completedFuture(false);
      }
      previous = last;
      last = stored;
    }
    // A hold left behind would make others skip their job, so a cancellation tries harder.
    long patience = time.isZero() ? Patience.ANSWER + engine.ttlNanos : Patience.ANSWER;
    // Stores count in milliseconds, and a hold must never end early.
    Duration rounded = Duration.ofMillis(time.plusNanos(999_999).toMillis());
    after(
        previous,
        () ->
            Futures.<Boolean>whenDone(
                Retry.start(engine.time, patience, () -> engine.store.hold(bid, token, rounded))
                    .result(),
                stored::complete,
                stored::completeExceptionally));
    return stored;
  }

  void cancelIfAny() {
    synchronized (this) {
      if (last == null) {
        return;
      }
    }
    var unused = set(Duration.ZERO);
  }

  /** Refuses further holds, and runs the action once those already asked for are settled. */
  void afterLast(Runnable action) {
    CompletableFuture<Boolean> previous;
    synchronized (this) {
      sealed = true;
      previous = last;
    }
    after(previous, action);
  }

  private static void after(@Nullable CompletableFuture<?> previous, Runnable action) {
    if (previous == null) {
      action.run();
    } else {
      Futures.whenDone(previous, action);
    }
  }
}
