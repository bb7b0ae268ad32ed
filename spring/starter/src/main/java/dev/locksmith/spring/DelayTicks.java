package dev.locksmith.spring;

import dev.locksmith.spring.timetable.IntervalTimetable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Counts a fixed delay from the end of each firing. The scheduler would count it from the end of
 * its tick, which does not wait for a slow firing. So its ticks only start the chain of firings,
 * and start it again if the scheduler has refused one.
 */
final class DelayTicks {
  private final SpringTask task;
  private final IntervalTimetable delay;
  private final Firings firings;
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile @Nullable ScheduledFuture<?> ticks;

  DelayTicks(SpringTask task, Firings firings) {
    this.task = task;
    this.firings = firings;
    delay = (IntervalTimetable) task.job().timetable;
  }

  /** Returns the scheduler's future, by which the firings can be cancelled. */
  ScheduledFuture<?> startBy(Function<Runnable, ScheduledFuture<?>> schedule) {
    ScheduledFuture<?> future = schedule.apply(task.routed(this::tick));
    ticks = future;
    return future;
  }

  private void tick() {
    if (started.compareAndSet(false, true)) {
      fire();
    }
  }

  private void fire() {
    ScheduledFuture<?> future = ticks;
    if (future == null || !future.isCancelled()) {
      firings.fire(task, delay.firingAt(task.scheduler().getClock().instant()), this::rest);
    }
  }

  /** A task that waited in the scheduler's queue instead would hold up its graceful shutdown. */
  private void rest() {
    long nanos = TimeUnit.NANOSECONDS.convert(delay.length);
    CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS, SpringTask::onOwnThread)
        .execute(
            () -> {
              if (!task.offer(this::fire)) {
                started.set(false);
              }
            });
  }
}
