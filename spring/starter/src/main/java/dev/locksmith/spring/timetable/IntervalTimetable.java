package dev.locksmith.spring.timetable;

import dev.locksmith.JobRun;
import dev.locksmith.Schedule.Period;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.springframework.util.Assert;

/**
 * Names the firings of a fixed rate or delay. Instances start at different times, so they share
 * periods counted from 1970, and the first to fire in a period runs.
 */
public final class IntervalTimetable implements Timetable {
  public final Duration length;
  public final boolean isDelay;
  private final String task;
  private long previous = Long.MIN_VALUE;

  IntervalTimetable(String task, Duration length, boolean isDelay) {
    Assert.isTrue(length.toMillis() > 0, "a fixed rate or delay must be at least 1 ms");
    this.task = task;
    this.length = length;
    this.isDelay = isDelay;
  }

  /** Each firing has a whole interval for its waits and retries, however late in its period. */
  public synchronized Firing firingAt(Instant now) {
    long millis = length.toMillis();
    long number = now.toEpochMilli() / millis;
    if (number == previous) {
      // Jitter at a period's edge puts two firings in one period, and none in the next.
      number = (now.toEpochMilli() + millis / 10) / millis;
    }
    previous = number;
    Instant next = now.plus(length);
    return new Firing(
        (isDelay ? "fixed delay " : "fixed rate ") + length,
        ZoneOffset.UTC,
        new Period(task, Instant.ofEpochMilli(number * millis).toString(), now, next),
        // If this instance goes, another may come as late as the end of the next period.
        next.plus(length).plus(Firing.GRACE));
  }

  /**
   * Returns the firing as the job's history shows it to be, or nothing if no run is owed yet.
   * Instances fire at different times in a period, so one may well meet the last period's run. That
   * misses nothing under a fixed delay, nor under a fixed rate until the run has outlasted it.
   */
  public Optional<Firing> inLightOf(List<JobRun> history, Firing firing) {
    Period period = firing.period();
    boolean early =
        history.stream()
            .filter(run -> run.outcome() == JobRun.Outcome.RUNNING)
            .filter(run -> !run.period().equals(period.label()))
            .anyMatch(run -> isDelay || run.startedAt().plus(length).isAfter(period.start()));
    return early ? Optional.empty() : Optional.of(allowingForRuns(history, firing));
  }

  /**
   * A delay counts from the end of a run, so the next is not late while this one takes its time.
   */
  public Firing allowingForRuns(List<JobRun> history, Firing firing) {
    Duration longest =
        history.stream()
            .flatMap(
                run -> run.endedAt().map(end -> Duration.between(run.startedAt(), end)).stream())
            .filter(time -> isDelay && !time.isNegative())
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    return new Firing(
        firing.text(), firing.zone(), firing.period(), firing.overdueAt().plus(longest));
  }
}
