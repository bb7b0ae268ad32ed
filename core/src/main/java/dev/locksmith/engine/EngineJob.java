package dev.locksmith.engine;

import dev.locksmith.DistributedLock;
import dev.locksmith.Job;
import dev.locksmith.JobAttempt;
import dev.locksmith.JobCall;
import dev.locksmith.JobListener;
import dev.locksmith.JobResult;
import dev.locksmith.JobTask;
import dev.locksmith.LockException;
import dev.locksmith.Schedule;
import dev.locksmith.engine.acquire.Terms;
import dev.locksmith.engine.job.JobTerms;
import dev.locksmith.engine.job.PeriodCall;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Warnings;
import dev.locksmith.support.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job's settings, and its blocking face. */
final class EngineJob implements Job {
  private static final int MOST_RETRIES = 100;

  private final EngineClient client;
  private final String name;
  private final Schedule schedule;
  private final Clock clock;

  // These are set only on a copy that nobody else has yet.
  private volatile Terms lock;
  private volatile @Nullable ZoneId zone;
  private volatile int retries;
  private volatile Duration retryDelay = Duration.ofSeconds(10);
  private volatile long waitNanos;
  private volatile @Nullable Long othersNanos;
  private volatile JobListener listener = JobTerms::log;

  /**
   * Makes a job with the default settings.
   *
   * @param name the whole name
   * @param clock this host's wall clock and zone
   */
  EngineJob(EngineClient client, String name, Schedule schedule, Clock clock, Terms lock) {
    this.client = client;
    this.name = name;
    this.schedule = schedule;
    this.clock = clock;
    this.lock = lock;
  }

  private EngineJob with(Consumer<EngineJob> change) {
    EngineJob copy = new EngineJob(client, name, schedule, clock, lock);
    copy.zone = zone;
    copy.retries = retries;
    copy.retryDelay = retryDelay;
    copy.waitNanos = waitNanos;
    copy.othersNanos = othersNanos;
    copy.listener = listener;
    change.accept(copy);
    return copy;
  }

  @Override
  public String name() {
    return client.prefix().shown(name);
  }

  @Override
  public EngineJob zone(ZoneId chosen) {
    return with(job -> job.zone = chosen);
  }

  @Override
  public Job retries(int count) {
    if (count < 0 || count > MOST_RETRIES) {
      throw new IllegalArgumentException("a job has 0 to 100 retries");
    }
    return with(job -> job.retries = count);
  }

  @Override
  public Job retryDelay(Duration delay) {
    if (delay.isNegative()) {
      throw new IllegalArgumentException("the delay between attempts must not be negative");
    }
    return with(job -> job.retryDelay = Duration.ofNanos(Patience.nanos(delay)));
  }

  @Override
  public Job waitingUpTo(Duration wait) {
    return with(job -> job.waitNanos = Patience.nanos(wait));
  }

  @Override
  public Job waitingForOthersUpTo(Duration wait) {
    return with(job -> job.othersNanos = Patience.nanos(wait));
  }

  @Override
  public Job under(DistributedLock chosen) {
    if (!(chosen instanceof EngineLock own) || !own.isOneLockOf(client.jobs())) {
      throw new IllegalArgumentException(
          "a job runs under one lock of the same Locks, without oncePer");
    }
    return with(job -> job.lock = own.terms());
  }

  @Override
  public Job reportingTo(JobListener chosen) {
    return with(job -> job.listener = chosen);
  }

  @Override
  public JobCall call() {
    return call(clock.instant());
  }

  @Override
  public JobCall call(Instant firedAt) {
    return new EngineJobCall(client, name, lock, call(lock, waitNanos, JobTerms.Face.JOB, firedAt));
  }

  /** Begins the call of a lock with {@code oncePer}. */
  PeriodCall callOncePer(Terms terms, long lockWaitNanos, boolean untilGranted) {
    JobTerms.Face face =
        untilGranted ? JobTerms.Face.ONCE_PER_UNTIL_GRANTED : JobTerms.Face.ONCE_PER;
    return call(terms, lockWaitNanos, face, clock.instant());
  }

  private PeriodCall call(Terms terms, long wait, JobTerms.Face face, Instant firedAt) {
    return new PeriodCall(
        client.jobs(),
        new JobTerms(
            name,
            schedule,
            zone,
            clock,
            terms,
            retries,
            retryDelay,
            wait,
            othersNanos,
            listener,
            face),
        firedAt);
  }

  @Override
  public <E extends Exception> JobResult run(JobTask<E> task) throws E, InterruptedException {
    JobCall call = call();
    Optional<JobAttempt> next = call.nextAttempt();
    while (next.isPresent()) {
      JobAttempt attempt = next.get();
      try {
        GuardedRun.run(
            attempt,
            lease -> {
              task.run(attempt);
              // After a loss it may have returned only because it was interrupted.
              if (attempt.isHeld()) {
                attempt.succeed();
              }
              return true;
            });
        return JobResult.RAN;
      } catch (Exception failure) {
        if (failure instanceof InterruptedException || Thread.currentThread().isInterrupted()) {
          throw failure;
        }
        try {
          next = call.nextAttempt();
        } catch (LockException | IllegalStateException noMore) {
          failure.addSuppressed(noMore);
          throw failure;
        }
        if (next.isEmpty() && call.result() != JobResult.ELSEWHERE) {
          throw failure;
        }
        Warnings.log(
            "attempt %d of job %s failed".formatted(attempt.number(), Text.quoted(name)), failure);
      }
    }
    return call.result();
  }

  @Override
  public String toString() {
    return "Job[" + Text.quoted(name) + ", " + schedule.text() + "]";
  }
}
