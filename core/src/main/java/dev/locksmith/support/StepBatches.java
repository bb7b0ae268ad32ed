package dev.locksmith.support;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends {@link DirectSteps} one batch at a time. A step waits for no company: its batch is whatever
 * gathered while the last one was under way.
 *
 * <p>A batch may hang on a dead connection or a missing replica. The steps behind it are then given
 * back unsent, and the engine makes them one by one.
 *
 * <p>The list changes under this monitor. Batches are sent, and answered, outside it.
 *
 * @param <S> a step
 * @param <T> its answer
 */
public final class StepBatches<S, T> {
  /**
   * Sends a batch, and never blocks or throws.
   *
   * @param <S> a step
   * @param <T> its answer
   */
  public interface Sender<S, T> {
    /** Gives an answer for each step in order, which is empty if that step changed nothing. */
    CompletableFuture<List<Optional<T>>> send(List<S> steps);
  }

  private record QueuedStep<S, T>(S step, CompletableFuture<Optional<T>> answer) {}

  private final Sender<S, T> sender;
  private final int mostSteps;
  private final long stallNanos;
  private final Executor afterAStall;
  private List<QueuedStep<S, T>> gathered = new ArrayList<>();
  private boolean inFlight;
  private long lastProgressAt;
  private boolean stallCheckIsDue;

  /**
   * Starts with no batch under way.
   *
   * @param stall how long a batch may keep others waiting
   */
  public StepBatches(Sender<S, T> sender, int mostSteps, Duration stall) {
    this.sender = sender;
    this.mostSteps = mostSteps;
    stallNanos = stall.toNanos();
    afterAStall =
        CompletableFuture.delayedExecutor(stallNanos, TimeUnit.NANOSECONDS, Runnable::run);
  }

  /** Gives the step's answer, or nothing if it was not sent or changed nothing. */
  public CompletableFuture<Optional<T>> add(S step) {
    QueuedStep<S, T> queued = new QueuedStep<>(step, new CompletableFuture<>());
    List<QueuedStep<S, T>> batch;
    synchronized (this) {
      if (gathered.size() == mostSteps || isStalled()) {
        return CompletableFuture.completedFuture(Optional.empty());
      }
      gathered.add(queued);
      if (inFlight) {
        planStallCheck();
        return queued.answer();
      }
      batch = nextBatch();
    }
    dispatch(batch);
    return queued.answer();
  }

  private synchronized List<QueuedStep<S, T>> nextBatch() {
    inFlight = !gathered.isEmpty();
    restartStallClock();
    return takeGathered();
  }

  private synchronized void restartStallClock() {
    lastProgressAt = System.nanoTime();
  }

  private synchronized List<QueuedStep<S, T>> takeGathered() {
    List<QueuedStep<S, T>> taken = gathered;
    gathered = new ArrayList<>();
    return taken;
  }

  private void dispatch(List<QueuedStep<S, T>> batch) {
    if (!batch.isEmpty()) {
      var unused =
          sender
              .send(batch.stream().map(QueuedStep::step).toList())
              .whenComplete(
                  (answers, failure) -> {
                    restartStallClock();
                    // First, so that the steps which follow from these answers join the next batch.
                    answer(batch, answers, failure);
                    dispatch(nextBatch());
                  });
    }
  }

  private void answer(
      List<QueuedStep<S, T>> batch, List<Optional<T>> answers, @Nullable Throwable failure) {
    for (int i = 0; i < batch.size(); i++) {
      if (failure == null) {
        batch.get(i).answer().complete(answers.get(i));
      } else {
        batch.get(i).answer().completeExceptionally(failure);
      }
    }
  }

  private synchronized boolean isStalled() {
    return inFlight && System.nanoTime() - lastProgressAt >= stallNanos;
  }

  private synchronized void planStallCheck() {
    if (!stallCheckIsDue && !gathered.isEmpty()) {
      stallCheckIsDue = true;
      afterAStall.execute(this::giveBackIfStalled);
    }
  }

  private void giveBackIfStalled() {
    List<QueuedStep<S, T>> stuck;
    synchronized (this) {
      stuck = isStalled() ? takeGathered() : List.of();
      stallCheckIsDue = false;
      planStallCheck();
    }
    stuck.forEach(queued -> queued.answer().complete(Optional.empty()));
  }
}
