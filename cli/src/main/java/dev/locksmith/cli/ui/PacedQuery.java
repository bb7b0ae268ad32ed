package dev.locksmith.cli.ui;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.locksmith.cli.program.Failure;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Causes;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The latest answer to a question that is costly for the store. It is asked only while somebody
 * looks, once for all who do, no faster than its {@link Pace}, and for about a fifth of the time at
 * most.
 */
final class PacedQuery<T> {
  private static final int REST_PER_WORK = 4;
  private static final long PATIENCE_MILLIS = 100;
  private static final long LATENESS_NANOS = SECONDS.toNanos(4);
  private static final long LONGEST_REST_IN_OUTAGE_NANOS = SECONDS.toNanos(5);
  private static final long LEAST_REST_AFTER_REFUSAL_NANOS = SECONDS.toNanos(10);

  /** Where questions run, and the monotonic clock. */
  record QueryRunner(Executor threads, LongSupplier nanoTime) {}

  /**
   * What is known.
   *
   * @param value the last good answer, or null before the first
   * @param readAtNanos when that came. A store that kept the question waiting answered only then
   * @param lifeNanos how old it may get before its successor is late
   * @param failure why the last try failed, or null
   * @param refused whether that failure is one that will not pass
   */
  record Reading<T>(
      @Nullable T value,
      long readAtNanos,
      long lifeNanos,
      @Nullable String failure,
      boolean refused) {}

  private final Supplier<T> question;
  private final ToIntFunction<T> rows;
  private final Pace pace;
  private final QueryRunner runner;

  /** How long the last few answers took. */
  private final long[] workNanos = new long[3];

  private int nextWork;
  private volatile Reading<T> latest;
  private volatile long dueNanos;
  private boolean expired = true;
  private CompletableFuture<?> asking = CompletableFuture.completedFuture(null);

  PacedQuery(Supplier<T> question, ToIntFunction<T> rows, Pace pace, QueryRunner runner) {
    this.question = question;
    this.rows = rows;
    this.pace = pace;
    this.runner = runner;
    latest = new Reading<>(null, now(), LATENESS_NANOS, null, false);
  }

  /** Asks those that are due, and gives a quick store time. A slow one never holds up the page. */
  static void update(Collection<? extends PacedQuery<?>> all) {
    CompletableFuture.allOf(
            all.stream().map(PacedQuery::askIfDue).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS)
        .join();
  }

  Reading<T> latest() {
    return latest;
  }

  /** Cuts the rest short. An answer that is on its way may be from before, so it does not count. */
  synchronized void expire() {
    expired = true;
  }

  private synchronized CompletableFuture<?> askIfDue() {
    if (asking.isDone() && (expired || now() - dueNanos >= 0)) {
      expired = false;
      asking = CompletableFuture.runAsync(this::ask, runner.threads());
    }
    return asking;
  }

  private void ask() {
    long start = now();
    long rest;
    try {
      T value = question.get();
      long work = usualWork(now() - start);
      rest = Math.max(pace.restNanos(rows.applyAsInt(value)), REST_PER_WORK * work);
      latest = new Reading<>(value, now(), rest + 2 * work + LATENESS_NANOS, null, false);
    } catch (RuntimeException e) {
      boolean refused =
          Causes.chain(e).stream()
              .anyMatch(cause -> cause instanceof StoreException failure && failure.isRefusal());
      rest =
          refused
              ? Math.max(pace.restNanos(0), LEAST_REST_AFTER_REFUSAL_NANOS)
              : Math.min(pace.restNanos(0), LONGEST_REST_IN_OUTAGE_NANOS);
      Reading<T> last = latest;
      String failure = Failure.of(e).line();
      latest = new Reading<>(last.value(), last.readAtNanos(), last.lifeNanos(), failure, refused);
    }
    dueNanos = now() + rest;
  }

  /** Gives the least of the last few times, since waiting through a failover is no work. */
  private long usualWork(long lastNanos) {
    workNanos[nextWork] = lastNanos;
    nextWork = (nextWork + 1) % workNanos.length;
    return Arrays.stream(workNanos).min().orElseThrow();
  }

  private long now() {
    return runner.nanoTime().getAsLong();
  }
}
