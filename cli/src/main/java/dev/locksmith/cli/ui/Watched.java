package dev.locksmith.cli.ui;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.locksmith.cli.program.Failure;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The latest answer to a question that is costly for the store. It is asked only while somebody
 * looks, once for all who do, and for at most a fifth of the time.
 */
final class Watched<T> {
  private static final long LEAST_REST_NANOS = MILLISECONDS.toNanos(500);
  private static final int REST_PER_WORK = 4;
  private static final long PATIENCE_MILLIS = 100;

  /**
   * What is known.
   *
   * @param value the last good answer, or null before the first
   * @param failure why the last try failed, or null
   */
  record Reading<T>(@Nullable T value, long readAtNanos, @Nullable String failure) {
    Duration age() {
      return Duration.ofNanos(System.nanoTime() - readAtNanos);
    }
  }

  private final Supplier<T> question;
  private final Executor threads;
  private volatile Reading<T> latest = new Reading<>(null, System.nanoTime(), null);
  private volatile long dueNanos = System.nanoTime();
  private CompletableFuture<?> asking = CompletableFuture.completedFuture(null);

  Watched(Supplier<T> question, Executor threads) {
    this.question = question;
    this.threads = threads;
  }

  /** Gives a quick store time to answer anew. A slow one never holds up the page. */
  Reading<T> read() {
    askIfDue().copy().completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS).join();
    return latest;
  }

  /** Cuts the rest short, because the answer is known to have changed. */
  void expire() {
    dueNanos = System.nanoTime();
  }

  private synchronized CompletableFuture<?> askIfDue() {
    if (asking.isDone() && System.nanoTime() - dueNanos >= 0) {
      asking = CompletableFuture.runAsync(this::ask, threads);
    }
    return asking;
  }

  private void ask() {
    long start = System.nanoTime();
    long rest = LEAST_REST_NANOS;
    try {
      latest = new Reading<>(question.get(), start, null);
      rest = Math.max(rest, REST_PER_WORK * (System.nanoTime() - start));
    } catch (RuntimeException e) {
      Reading<T> last = latest;
      latest = new Reading<>(last.value(), last.readAtNanos(), Failure.of(e).line());
    }
    dueNanos = System.nanoTime() + rest;
  }
}
