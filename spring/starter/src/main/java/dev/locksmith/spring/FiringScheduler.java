package dev.locksmith.spring;

import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.spring.timetable.CronTicks;
import dev.locksmith.spring.timetable.CronTimetable;
import dev.locksmith.spring.timetable.IntervalTimetable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.annotation.Scheduled;

/** Has the application's scheduler make firings where it would have called a locked method. */
final class FiringScheduler implements TaskScheduler {
  /** The job and the annotation for which Spring made a task. */
  record Origin(ScheduledJob job, Scheduled scheduled) {}

  private final TaskScheduler scheduler;
  private final Map<Runnable, Origin> unscheduled;
  private final Firings firings;

  FiringScheduler(TaskScheduler scheduler, Map<Runnable, Origin> unscheduled, Firings firings) {
    this.scheduler = scheduler;
    this.unscheduled = unscheduled;
    this.firings = firings;
  }

  @Override
  public Clock getClock() {
    return scheduler.getClock();
  }

  @Override
  public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
    Origin origin = unscheduled.remove(task);
    if (origin == null) {
      return scheduler.schedule(task, trigger);
    }
    SpringTask spring = adopt(origin, task);
    CronTimetable cron = (CronTimetable) origin.job().timetable;
    var ticks = new CronTicks(cron, Objects.requireNonNull(cron.lines().get(origin.scheduled())));
    Runnable tick = () -> ticks.take().ifPresent(firing -> firings.fire(spring, firing, () -> {}));
    return scheduler.schedule(spring.routed(tick), ticks);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, Instant start) {
    return scheduler.schedule(task, start);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant start, Duration rate) {
    return scheduler.scheduleAtFixedRate(atFixedRate(task), start, rate);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration rate) {
    return scheduler.scheduleAtFixedRate(atFixedRate(task), rate);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant start, Duration delay) {
    return withFixedDelay(task, tick -> scheduler.scheduleWithFixedDelay(tick, start, delay));
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
    return withFixedDelay(task, tick -> scheduler.scheduleWithFixedDelay(tick, delay));
  }

  private Runnable atFixedRate(Runnable task) {
    Origin origin = unscheduled.remove(task);
    if (origin == null) {
      return task;
    }
    SpringTask spring = adopt(origin, task);
    IntervalTimetable rate = (IntervalTimetable) origin.job().timetable;
    return spring.routed(() -> firings.fire(spring, rate.firingAt(getClock().instant()), () -> {}));
  }

  private ScheduledFuture<?> withFixedDelay(
      Runnable task, Function<Runnable, ScheduledFuture<?>> schedule) {
    Origin origin = unscheduled.remove(task);
    return origin == null
        ? schedule.apply(task)
        : new DelayTicks(adopt(origin, task), firings).startBy(schedule);
  }

  private SpringTask adopt(Origin origin, Runnable task) {
    firings.watch(origin.job());
    return new SpringTask(origin.job(), task, scheduler);
  }
}
