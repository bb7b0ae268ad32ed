package dev.locksmith.torture.workload;

import static java.time.ZoneOffset.UTC;

import dev.locksmith.JobAttempt;
import dev.locksmith.JobResult;
import dev.locksmith.JobRun;
import dev.locksmith.LockException;
import dev.locksmith.LockInfo.Mode;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.torture.history.Event.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** One host's scheduler: it fires a job without retries and one with, and reads their history. */
final class JobTurns {
  private static final List<String> JOB_BY_RETRIES = List.of("once", "retried");

  /** An attempt whose work is done, and until when its lease was sure to last. */
  private record Success(CallLog attempt, long heldUntil) {}

  private static final class PlannedFailure extends RuntimeException {}

  private final Locks locks;
  private final String client;
  private final Random random;
  private final Duration period;
  private final Schedule schedule;
  private final Set<JobRun> told = new HashSet<>();

  JobTurns(Locks locks, String client, Duration period, Random random) {
    this.locks = locks;
    this.client = client;
    this.period = period;
    this.random = random;
    schedule = Schedule.every(period);
  }

  /** Waits for the next period to begin, and calls the job that has so many retries. */
  void fire(int retries) throws InterruptedException {
    Instant next = schedule.periodAt(Instant.now(), UTC).end();
    Thread.sleep(
        Math.max(0, Duration.between(Instant.now(), next).toMillis()) + 1 + random.nextInt(30));
    String job = JOB_BY_RETRIES.get(retries);
    CallLog call = new CallLog(client).tell(Kind.CALLED, job, currentPeriod());
    AtomicReference<Success> success = new AtomicReference<>();
    try {
      JobResult result =
          locks
              .job(job, schedule)
              .zone(UTC)
              .retries(retries)
              .retryDelay(Duration.ofMillis(100))
              .run(attempt -> success.set(work(job, retries, attempt)));
      Success own = success.get();
      if (own != null && System.nanoTime() < own.heldUntil()) {
        own.attempt().tell(Kind.SETTLED);
      }
      call.tell(Kind.ANSWERED, result, currentPeriod());
    } catch (LockException | PlannedFailure | InterruptedException e) {
      // Only the loss of the lease interrupts this thread.
      call.tell(Kind.FAILED, e);
    }
  }

  private String currentPeriod() {
    return schedule.periodAt(Instant.now(), UTC).label();
  }

  private Success work(String job, int retries, JobAttempt attempt) throws InterruptedException {
    CallLog log =
        new CallLog(client)
            .tell(Kind.ASKED, Mode.EXCLUSIVE, job, 0, 0)
            .tell(Kind.STARTED, job, attempt.period(), attempt.number(), retries)
            .tell(Kind.GRANTED, attempt.token());
    // Now and then a run goes on into the next period.
    long longest = period.toMillis() * (random.nextInt(10) == 0 ? 6 : 1) / 4;
    log.keep(attempt, Duration.ofMillis(random.nextLong(longest)));
    if (random.nextInt(4) == 0) {
      throw new PlannedFailure();
    }
    attempt.checkHeld();
    log.tell(Kind.SUCCEEDED);
    return new Success(log, System.nanoTime() + attempt.remaining().toNanos());
  }

  /**
   * Tells what is new in the jobs' histories, which keep 50 runs. Says whether it could read them.
   */
  synchronized boolean audit() {
    CallLog call = new CallLog(client).tell(Kind.AUDITING);
    try {
      for (String job : JOB_BY_RETRIES) {
        for (JobRun run : locks.history(job)) {
          if (told.add(run)) {
            call.tell(Kind.RECORDED, job, run.period(), run.attempt(), run.outcome());
          }
        }
      }
      call.tell(Kind.AUDITED);
      return true;
    } catch (LockException e) {
      call.tell(Kind.FAILED, e);
      return false;
    }
  }
}
