package dev.locksmith.spring.actuator;

import dev.locksmith.JobInfo;
import dev.locksmith.spring.method.ScheduledJob;
import java.util.Optional;
import java.util.function.Supplier;

/** Hears of locked calls. Locks are known by their templates, of which there are few. */
public interface Meters {
  Meters NONE = new Meters() {};

  default void asked(String template, String outcome, long nanos) {}

  default void held(String template, long nanos) {}

  default void lost(String template) {}

  default void fired(String template, String outcome) {}

  default void attempted(ScheduledJob job, String outcome) {}

  /** Hears of a job that has been scheduled. Each call of the reading may ask the store. */
  default void watch(ScheduledJob job, Supplier<Optional<JobInfo>> reading) {}
}
