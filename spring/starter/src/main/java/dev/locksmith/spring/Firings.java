package dev.locksmith.spring;

import dev.locksmith.Locks;
import dev.locksmith.spring.actuator.JobReadings;
import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.spring.method.ScheduledJobs;
import dev.locksmith.spring.timetable.Firing;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.springframework.context.SmartLifecycle;

/**
 * Starts each firing's call, and ends those that only wait as soon as the context stops.
 *
 * <p>The scheduler's thread waits a moment for the call's answer, so that an ordinary firing runs
 * in its tick, like any other task. Once such a wait has run out, ticks do not wait for a while, so
 * that stand-bys and outages take no more than a tenth of that thread's time.
 */
final class Firings implements SmartLifecycle {
  private static final Duration TICK_WAITS = Duration.ofMillis(500);
  private static final Duration THEN_NONE_WAITS = Duration.ofSeconds(5);
  private static final Duration FOR_GRANTED_ATTEMPTS = Duration.ofSeconds(4);

  private final FiringCall.Tools tools;
  private final JobReadings readings;
  private final Set<FiringCall> underWay = ConcurrentHashMap.newKeySet();
  private volatile long ticksWaitFrom = System.nanoTime();
  private volatile boolean stopped;

  Firings(Locks locks, Locking locking, ScheduledJobs jobs, JobReadings readings) {
    tools = new FiringCall.Tools(locks, locking, jobs);
    this.readings = readings;
  }

  void watch(ScheduledJob job) {
    String id = job.id;
    tools.locking().meters.watch(job, () -> readings.of(id));
  }

  /**
   * Makes one firing, on the scheduler's thread. It throws what the method throws there.
   *
   * @param afterwards runs on any thread once the firing is over, whatever became of it
   */
  void fire(SpringTask task, Firing firing, Runnable afterwards) {
    FiringCall call = new FiringCall(tools, task, firing);
    boolean waits = System.nanoTime() - ticksWaitFrom >= 0;
    if (stopped) {
      afterwards.run();
      return;
    }
    if (!task.job().room.tryAcquire()) {
      call.count("missed");
      afterwards.run();
      return;
    }
    // Added first, so that either this sees the stop or the stop sees this.
    underWay.add(call);
    if (stopped) {
      var unused = call.windDown();
    }
    SpringTask.onOwnThread(
        () -> {
          try {
            call.run();
          } finally {
            underWay.remove(call);
            task.job().room.release();
            afterwards.run();
          }
        });
    if (!call.threads.lendFor(waits ? TICK_WAITS : Duration.ZERO) && waits) {
      ticksWaitFrom = System.nanoTime() + THEN_NONE_WAITS.toNanos();
    }
  }

  boolean isIdle() {
    return underWay.isEmpty();
  }

  @Override
  public void start() {
    stopped = false;
  }

  @Override
  public boolean isRunning() {
    return !stopped;
  }

  /** An attempt that was granted still runs, since other instances have left the firing to it. */
  @Override
  public void stop() {
    stopped = true;
    CompletableFuture.allOf(
            underWay.stream().map(FiringCall::windDown).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, FOR_GRANTED_ATTEMPTS.toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }
}
