package dev.locksmith.spring.actuator;

import dev.locksmith.JobInfo;
import dev.locksmith.Locks;
import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.spring.method.ScheduledJobs;
import dev.locksmith.support.Daemons;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Reads the records of the application's jobs for meters and health. It reads only when asked, and
 * all of them side by side, so that one scrape costs one read of each and waits once in an outage.
 */
public final class JobReadings {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration FRESH_FOR = PATIENCE.plusSeconds(1);

  /**
   * How one job stands.
   *
   * @param info empty if it has no record, or that could not be read
   */
  record JobReading(boolean answered, Optional<JobInfo> info) {
    static final JobReading UNANSWERED = new JobReading(false, Optional.empty());
  }

  private final Locks locks;
  private final ScheduledJobs jobs;
  private Map<String, CompletableFuture<JobReading>> latest = Map.of();
  private long staleAt = System.nanoTime();

  public JobReadings(Locks locks, ScheduledJobs jobs) {
    this.locks = locks;
    this.jobs = jobs;
  }

  /** Returns each job's reading by its id. */
  Map<String, JobReading> all() {
    Map<String, JobReading> readings = new LinkedHashMap<>();
    fresh().forEach((id, reading) -> readings.put(id, reading.join()));
    return readings;
  }

  public Optional<JobInfo> of(String id) {
    return Optional.ofNullable(fresh().get(id)).flatMap(reading -> reading.join().info());
  }

  private synchronized Map<String, CompletableFuture<JobReading>> fresh() {
    if (System.nanoTime() - staleAt >= 0) {
      staleAt = System.nanoTime() + FRESH_FOR.toNanos();
      Map<String, CompletableFuture<JobReading>> begun = new LinkedHashMap<>();
      jobs.all().forEach(job -> begun.put(job.id, read(job)));
      latest = begun;
    }
    return latest;
  }

  private CompletableFuture<JobReading> read(ScheduledJob job) {
    return CompletableFuture.supplyAsync(
            () -> new JobReading(true, locks.jobInfo(jobs.nameOf(job, job.latestLock()))),
            reading -> Daemons.start("job-reading", reading))
        .orTimeout(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionally(failure -> JobReading.UNANSWERED);
  }
}
