package dev.locksmith.recordlocks;

import dev.locksmith.recordlocks.LockRecords.Sighting;
import dev.locksmith.recordlocks.RecordedLock.Transition;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets one client's readers of a lock change its record in turns, each of which is one read and one
 * write for all the steps that have gathered. One by one, their renewals would outrun a slow store.
 *
 * <p>This saves requests and guards nothing, so the next turn begins when one lasts too long.
 */
final class ReaderTurns {
  /** Reads the lock, and stores the rule's result. Gives nothing if other writers came first. */
  interface LockWriter {
    Optional<Boolean> apply(String name, Function<Sighting, Transition<Boolean>> rule)
        throws StoreException;
  }

  /** One reader's step, which any reader's thread may make. */
  private static final class GatheredStep<T> {
    final CompletableFuture<Optional<T>> outcome = new CompletableFuture<>();
    private final Function<Sighting, Transition<T>> rule;
    private @Nullable T answer;

    GatheredStep(Function<Sighting, Transition<T>> rule) {
      this.rule = rule;
    }

    @Nullable RecordedLock applyTo(Sighting seen) {
      Transition<T> step = rule.apply(seen);
      answer = step.answer();
      return step.next();
    }

    void settle(boolean stored) {
      outcome.complete(stored ? Optional.ofNullable(answer) : Optional.empty());
    }
  }

  /** The steps that go together. The first one's thread makes them. */
  private static final class ReadersTurn {
    final List<GatheredStep<?>> steps = new ArrayList<>();
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    volatile long beganAt;
    boolean isGathering = true;
  }

  private final Map<String, ReadersTurn> latest = new HashMap<>();
  private final LockWriter writer;
  private final long longestTurn;

  ReaderTurns(LockWriter writer, Duration ttl, ClientHost host) {
    this.writer = writer;
    longestTurn = Math.min(host.longestTurn().toNanos(), ttl.toNanos() / 8);
  }

  /** Gives the rule's answer once its result is stored, or nothing if other writers came first. */
  <T> Optional<T> inTurn(String name, Function<Sighting, Transition<T>> rule)
      throws StoreException {
    GatheredStep<T> step = new GatheredStep<>(rule);
    ReadersTurn before;
    ReadersTurn turn;
    synchronized (this) {
      before = latest.get(name);
      turn = before != null && before.isGathering ? before : new ReadersTurn();
      turn.steps.add(step);
      latest.put(name, turn);
    }
    if (!turn.equals(before)) {
      awaitEnd(before);
      take(name, turn);
    }
    try {
      return step.outcome.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StoreException failure
          ? failure
          : StoreException.outage("a step for a shared lock failed", e.getCause());
    }
  }

  private void awaitEnd(@Nullable ReadersTurn turn) {
    long left = turn == null ? 0 : turn.beganAt + longestTurn - System.nanoTime();
    if (turn != null && left > 0) {
      turn.ended.completeOnTimeout(false, left, TimeUnit.NANOSECONDS).join();
    }
  }

  private void take(String name, ReadersTurn turn) {
    // Closed before the read is sent, so that no step is answered from a read older than itself.
    synchronized (this) {
      turn.beganAt = System.nanoTime();
      turn.isGathering = false;
    }
    try {
      boolean stored = writer.apply(name, seen -> applyAll(turn.steps, seen)).isPresent();
      turn.steps.forEach(step -> step.settle(stored));
    } catch (StoreException | RuntimeException | Error e) {
      turn.steps.forEach(step -> step.outcome.completeExceptionally(e));
    }
    synchronized (this) {
      latest.remove(name, turn);
    }
    turn.ended.complete(true);
  }

  private static Transition<Boolean> applyAll(List<GatheredStep<?>> steps, Sighting seen) {
    RecordedLock last = null;
    for (GatheredStep<?> step : steps) {
      RecordedLock next =
          step.applyTo(last == null ? seen : new Sighting(seen.entry(), last, seen.time()));
      last = next == null ? last : next;
    }
    return new Transition<>(last, true);
  }
}
