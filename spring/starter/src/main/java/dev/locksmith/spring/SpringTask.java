package dev.locksmith.spring;

import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.support.Daemons;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;

/**
 * A job's task as Spring made it, and the scheduler that runs it.
 *
 * @param method calls the bean's proxy, and tells Spring's observers how that went
 */
record SpringTask(ScheduledJob job, Runnable method, TaskScheduler scheduler) {
  /** For what must not wait for a thread of the scheduler. */
  static void onOwnThread(Runnable work) {
    Daemons.start("firing", work);
  }

  /** Returns the work as a task that goes to the scheduler which the annotation names. */
  Runnable routed(Runnable work) {
    return new SchedulingAwareRunnable() {
      @Override
      public void run() {
        work.run();
      }

      @Override
      public @Nullable String getQualifier() {
        return method instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null;
      }

      @Override
      public String toString() {
        return method.toString();
      }
    };
  }

  /** Queues the work for the scheduler's threads. Returns false if the scheduler refuses it. */
  boolean offer(Runnable work) {
    try {
      var unused = scheduler.schedule(routed(work), scheduler.getClock().instant());
      return true;
    } catch (RuntimeException refusal) {
      LogFactory.getLog(SpringTask.class).debug("The scheduler refused " + method, refusal);
      return false;
    }
  }
}
