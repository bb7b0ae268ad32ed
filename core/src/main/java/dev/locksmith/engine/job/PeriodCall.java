package dev.locksmith.engine.job;

import dev.locksmith.JobResult;
import dev.locksmith.JobRun;
import dev.locksmith.Schedule.Period;
import dev.locksmith.engine.acquire.Pending;
import dev.locksmith.engine.job.JobSteps.Seen;
import dev.locksmith.engine.job.StoredRun.PeriodKey;
import dev.locksmith.engine.job.StoredRun.Stage;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.support.DerivedNames;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One host's call for one period of a job: what it knows from one attempt to the next. One {@link
 * Contention} or one attempt is under way at a time.
 */
public final class PeriodCall {
  final JobClient client;
  final JobTerms terms;
  final JobSteps steps;
  final CallTimes times;
  final Findings findings;
  private final Timeline time;

  private volatile @Nullable RunLease ownLast;
  private volatile @Nullable StoredRun lastSeen;
  private volatile @Nullable JobResult result;
  private int ownAttempts;
  private long delayedRun;
  private long nextAttemptAt;

  /** Throws {@link IllegalArgumentException} if the period's marker would have no valid name. */
  public PeriodCall(JobClient client, JobTerms terms, Instant firedAt) {
    this.client = client;
    this.terms = terms;
    time = client.time();
    steps = new JobSteps(client.store(), time, terms.name());
    times = new CallTimes(time, terms, firedAt);
    findings = new Findings(time, terms, steps);
    nextAttemptAt = time.nanoTime();
    var unused = marker();
  }

  /** Says whether the call has ended, as it has after its own last attempt. */
  public boolean isOver() {
    RunLease last = ownLast;
    if (last != null && !last.isClosed()) {
      throw new IllegalStateException("close an attempt before asking for the next");
    }
    if (result == null && last != null && (last.endsItsCall() || ownAttempts > terms.retries())) {
      result = JobResult.RAN;
    }
    return result != null;
  }

  /**
   * Starts on the next attempt, or throws {@link IllegalStateException} if the client is closed.
   */
  public Pending<RunLease> contend() {
    if (ownLast != null) {
      nextAttemptAt = time.nanoTime() + Patience.nanos(terms.retryDelay());
    }
    return new Contention(this).start();
  }

  public JobResult result() {
    JobResult ended = result;
    if (ended == null) {
      throw new IllegalStateException("the call has not ended");
    }
    return ended;
  }

  public Optional<JobRun> lastRun() {
    return Optional.ofNullable(lastSeen).map(StoredRun::asSeenByUsers);
  }

  void ended(JobResult how) {
    result = how;
  }

  void began(RunLease attempt) {
    ownAttempts++;
    ownLast = attempt;
  }

  /** The delay after an attempt does not reach into another period. */
  void moveToCurrentPeriod() {
    times.moveToCurrentPeriod();
    nextAttemptAt = time.nanoTime();
  }

  boolean hasRun() {
    return ownLast != null;
  }

  /** Says whether the period has had an attempt that this call may have to follow. */
  boolean isStandingBy() {
    return terms.retries() > 0 && (hasRun() || lastSeen != null);
  }

  PeriodKey periodKey() {
    return PeriodKey.of(times.period());
  }

  String marker() {
    Period period = times.period();
    return DerivedNames.marker(terms.name(), terms.lock().name(), period.series(), period.label());
  }

  /** Takes in one read, and returns the attempt that decides the period, if it has had one. */
  @Nullable StoredRun see(Seen seen) {
    times.follow(seen.record());
    StoredRun deciding = seen.record().decidingAttempt(periodKey());
    lastSeen = deciding;
    if (deciding != null && isToBeRetried(deciding) && deciding.id() != delayedRun) {
      delayedRun = deciding.id();
      nextAttemptAt = CallTimes.later(nextAttemptAt, time.nanoTime() + delayLeft(deciding, seen));
    }
    return deciding;
  }

  private long delayLeft(StoredRun ended, Seen seen) {
    Duration passed =
        Duration.between(ended.report().settledAt(), seen.storeTime())
            .minus(seen.clockError().multipliedBy(2));
    return Patience.nanos(terms.retryDelay().minusNanos(Patience.nanos(passed)));
  }

  long nextAttemptAt() {
    return nextAttemptAt;
  }

  private boolean isToBeRetried(StoredRun run) {
    return !run.isOpen() && run.stage() != Stage.SUCCEEDED && run.attempt() <= terms.retries();
  }

  boolean mayFollow(StoredRun ended) {
    return isToBeRetried(ended)
        && CallTimes.later(nextAttemptAt, time.nanoTime()) - times.periodEndsAt() < 0;
  }

  /** Returns how the call ends, if this attempt is the period's last as far as it will know. */
  JobResult resultAfter(StoredRun last) {
    RunLease own = ownLast;
    if (own != null && own.isRun(last)) {
      return JobResult.RAN;
    }
    if (last.isOpen() || last.stage() == Stage.SUCCEEDED) {
      return JobResult.ELSEWHERE;
    }
    return findings.hasToldOf(last) ? JobResult.DIED : JobResult.FAILED_ELSEWHERE;
  }

  /** Returns the record with this call's schedule and period. */
  JobRecord planned(Seen seen) {
    Period period = times.period();
    Instant overdueAt = terms.schedule().overdueAfter(period, times.zone());
    return seen.record()
        .planned(
            new Plan(
                terms.schedule().text(),
                times.zone(),
                periodKey(),
                marker(),
                period.start(),
                period.end(),
                overdueAt,
                seen.storeTime()
                    .plus(times.until(overdueAt))
                    .plus(seen.clockError().multipliedBy(2))));
  }
}
