package dev.locksmith.spring;

import dev.locksmith.spring.method.ScheduledJob;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.config.CronTask;
import org.springframework.scheduling.config.FixedDelayTask;
import org.springframework.scheduling.config.FixedRateTask;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.config.Task;

/**
 * Sends the repeating tasks of locked methods through a {@link FiringScheduler}. The tasks stay as
 * Spring made them, so whoever runs one by hand makes a plain call.
 */
final class FiringRegistrar extends ScheduledTaskRegistrar {
  private static final ThreadLocal<Supplier<FiringScheduler.Origin>> REGISTERING =
      new ThreadLocal<>();

  /** A task is offered once as its bean is made, and again when there is a scheduler. */
  private final Map<Runnable, FiringScheduler.Origin> unscheduled = new ConcurrentHashMap<>();

  private @Nullable BeanFactory beans;

  void findFiringsIn(BeanFactory factory) {
    beans = factory;
  }

  /** Takes whatever repeating task the action registers for one of this job. */
  void registerLocked(Supplier<ScheduledJob> job, Scheduled scheduled, Runnable action) {
    REGISTERING.set(() -> new FiringScheduler.Origin(job.get(), scheduled));
    try {
      action.run();
    } finally {
      REGISTERING.remove();
    }
  }

  @Override
  public @Nullable ScheduledTask scheduleCronTask(CronTask task) {
    prepareFor(task);
    return super.scheduleCronTask(task);
  }

  @Override
  public @Nullable ScheduledTask scheduleFixedRateTask(FixedRateTask task) {
    prepareFor(task);
    return super.scheduleFixedRateTask(task);
  }

  @Override
  public @Nullable ScheduledTask scheduleFixedDelayTask(FixedDelayTask task) {
    prepareFor(task);
    return super.scheduleFixedDelayTask(task);
  }

  private void prepareFor(Task task) {
    Supplier<FiringScheduler.Origin> origin = REGISTERING.get();
    if (origin != null) {
      // Scheduling the task may make other beans, whose tasks are not this job's.
      REGISTERING.remove();
      unscheduled.put(task.getRunnable(), origin.get());
    }
    TaskScheduler scheduler = getScheduler();
    if (unscheduled.containsKey(task.getRunnable())
        && scheduler != null
        && !(scheduler instanceof FiringScheduler)) {
      Firings firings = Objects.requireNonNull(beans).getBean(Firings.class);
      setTaskScheduler(new FiringScheduler(scheduler, unscheduled, firings));
    }
  }
}
