package dev.locksmith.jdbc;

import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Daemons;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Sends one kind of step in batches, one batch at a time. A step waits for no company: its batch is
 * whatever gathered while the last one was under way.
 *
 * <p>A batch may hang on a dead connection or a missing standby. The steps behind it are then given
 * back unsent, and the engine makes them one by one.
 *
 * @param <T> a step's answer
 */
final class Batches<T> {
  private static final int MOST_STEPS = 100;
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long IDLE_SECONDS = 10;

  /** Makes the steps, and returns answers by claim id. It changes nothing for the other claims. */
  interface Sender<T> {
    Map<String, T> send(List<Claim> claims) throws StoreException;
  }

  private record QueuedStep<T>(Claim claim, CompletableFuture<Optional<T>> answer) {}

  private final Sender<T> sender;
  private final ScheduledThreadPoolExecutor thread;
  private final ScheduledThreadPoolExecutor timer;

  private final Deque<QueuedStep<T>> queue = new ArrayDeque<>();
  private boolean threadIsAtWork;
  private boolean stallCheckIsSet;
  private boolean awaitsAnswer;
  private long sentAt;

  Batches(String purpose, Sender<T> sender) {
    this.sender = sender;
    thread = threadOnDemand(purpose);
    timer = threadOnDemand(purpose + "-timer");
  }

  private static ScheduledThreadPoolExecutor threadOnDemand(String purpose) {
    ScheduledThreadPoolExecutor executor =
        new ScheduledThreadPoolExecutor(1, task -> Daemons.create(purpose, task));
    executor.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    executor.allowCoreThreadTimeOut(true);
    return executor;
  }

  /** Gives the step's answer, or nothing if the step changed nothing. */
  synchronized CompletableFuture<Optional<T>> add(Claim claim) {
    if (thread.isShutdown() || isStalled()) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    QueuedStep<T> step = new QueuedStep<>(claim, new CompletableFuture<>());
    if (threadIsAtWork) {
      setStallCheck();
    } else {
      thread.execute(this::sendAll);
      threadIsAtWork = true;
    }
    queue.add(step);
    return step.answer();
  }

  /** Lets the threads end once the steps that were added have their answers. */
  synchronized void close() {
    thread.shutdown();
    timer.shutdown();
  }

  private void sendAll() {
    for (List<QueuedStep<T>> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
      try {
        answer(batch, send(batch));
      } catch (StoreException | RuntimeException | Error e) {
        batch.forEach(step -> step.answer().completeExceptionally(e));
      }
    }
  }

  private synchronized List<QueuedStep<T>> nextBatch() {
    List<QueuedStep<T>> batch = take(MOST_STEPS);
    threadIsAtWork = !batch.isEmpty();
    awaitsAnswer = threadIsAtWork;
    sentAt = System.nanoTime();
    return batch;
  }

  private Map<String, T> send(List<QueuedStep<T>> batch) throws StoreException {
    try {
      return sender.send(batch.stream().map(QueuedStep::claim).toList());
    } finally {
      synchronized (this) {
        awaitsAnswer = false;
      }
    }
  }

  private void setStallCheck() {
    if (!stallCheckIsSet && !timer.isShutdown()) {
      stallCheckIsSet = true;
      var unused = timer.schedule(this::giveBackIfStalled, PATIENCE, TimeUnit.NANOSECONDS);
    }
  }

  private void giveBackIfStalled() {
    List<QueuedStep<T>> unsent;
    synchronized (this) {
      stallCheckIsSet = false;
      unsent = take(isStalled() ? queue.size() : 0);
      if (!queue.isEmpty()) {
        setStallCheck();
      }
    }
    answer(unsent, Map.of());
  }

  private boolean isStalled() {
    return awaitsAnswer && System.nanoTime() - sentAt > PATIENCE;
  }

  private List<QueuedStep<T>> take(int most) {
    List<QueuedStep<T>> taken = new ArrayList<>();
    while (taken.size() < most && !queue.isEmpty()) {
      taken.add(queue.remove());
    }
    return taken;
  }

  /** The engine goes on from inside a completion, so this must run outside the monitor. */
  private void answer(List<QueuedStep<T>> steps, Map<String, T> answers) {
    for (QueuedStep<T> step : steps) {
      step.answer().complete(Optional.ofNullable(answers.get(step.claim().id())));
    }
  }
}
