package dev.locksmith.spring.actuator;

import dev.locksmith.spring.actuator.JobReadings.JobReading;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Shows how the application's jobs stand. It is never down: a job's failure is the same on every
 * instance, and restarting them or sending them no requests would not mend it.
 */
public final class JobsHealth {
  /** Boot leaves a status that it does not know out of the overall one, and answers it with 200. */
  private static final String TROUBLE = "TROUBLE";

  private JobsHealth() {}

  public static HealthReport of(JobReadings readings) {
    Map<String, JobReading> jobs = readings.all();
    boolean trouble =
        jobs.values().stream()
            .flatMap(job -> job.info().stream())
            .anyMatch(job -> job.state().isTrouble());
    boolean answered = jobs.values().stream().allMatch(JobReading::answered);
    Map<String, Object> details = new LinkedHashMap<>();
    jobs.forEach((id, job) -> details.put(id, details(job)));
    return new HealthReport(trouble ? TROUBLE : answered ? "UP" : "UNKNOWN", details);
  }

  private static Map<String, Object> details(JobReading job) {
    return job.info()
        .map(JobViews::of)
        .orElse(Map.of("state", job.answered() ? "never run" : "unknown"));
  }
}
