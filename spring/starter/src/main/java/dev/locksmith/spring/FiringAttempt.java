package dev.locksmith.spring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.locksmith.JobAttempt;
import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.spring.method.ScheduledJob;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a firing, from its grant to its report. It makes its lease that of the thread's
 * {@link LockedCall}, so the method runs under it as a nested call would. The report can wait long
 * for the store, so it is made on the firing's own thread.
 */
final class FiringAttempt {
  private static final Log LOG = LogFactory.getLog(FiringAttempt.class);
  private static final ThreadLocal<FiringAttempt> CALLING = new ThreadLocal<>();

  /** As long as the release of any other lease may keep the method's thread. */
  private static final Duration FOR_THE_REPORT = Duration.ofSeconds(2);

  private static final Duration LEAST_TIME_TO_BEGIN = Duration.ofMinutes(1);
  private static final Duration TO_BEGIN_WHEN_STOPPING = Duration.ofSeconds(2);

  private final Locking locking;
  private final ScheduledJob job;
  private final String lock;
  private final JobAttempt lease;

  /** Completes with false once the method may no longer begin. */
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();

  private final CompletableFuture<Boolean> left = new CompletableFuture<>();
  private final CompletableFuture<Boolean> reported = new CompletableFuture<>();
  private final long waitedNanos;
  private final Duration timeToBegin;
  private volatile @Nullable Throwable failure;

  /**
   * Takes over a granted attempt.
   *
   * @param gap how long it may wait in the queue of an {@code @Async} method's executor
   */
  FiringAttempt(
      Locking locking,
      ScheduledJob job,
      String lock,
      JobAttempt lease,
      long waitedNanos,
      Duration gap) {
    this.locking = locking;
    this.job = job;
    this.lock = lock;
    this.lease = lease;
    this.waitedNanos = waitedNanos;
    timeToBegin = gap.compareTo(LEAST_TIME_TO_BEGIN) > 0 ? gap : LEAST_TIME_TO_BEGIN;
  }

  /** Returns the attempt for which this thread is calling the job's method, once. */
  static @Nullable FiringAttempt takeFor(ScheduledJob job) {
    FiringAttempt attempt = CALLING.get();
    if (attempt == null || attempt.job != job) {
      return null;
    }
    CALLING.remove();
    return attempt;
  }

  /** Runs Spring's task, whose call comes to {@link #proceed} on this thread or an executor's. */
  void runThrough(Runnable task) {
    CALLING.set(this);
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      if (!begun.isDone()) {
        failure = e;
        begun.complete(false);
      }
      throw e;
    } finally {
      CALLING.remove();
    }
  }

  @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
    if (begun.getNow(false)) {
      // Advice further out is repeating the call, which now takes the lock for itself.
      return invocation.proceed();
    }
    LockedCall call = locking.calls.enter(job.locked.requestFor(lock));
    try {
      if (!begun.complete(true)) {
        throw new LockUnavailableException(job.id + " began too late for its firing", null);
      }
      return runUnder(call, invocation);
    } finally {
      call.leave();
    }
  }

  private @Nullable Object runUnder(LockedCall call, MethodInvocation invocation) throws Throwable {
    Object result;
    try {
      locking.grant(call, job.locked, lease, this::handBack);
      result = invocation.proceed();
    } catch (Throwable e) {
      failure = e;
      throw e;
    }
    if (result instanceof CompletionStage<?> stage) {
      call.futureBegan();
      var unused = stage.whenComplete((value, thrown) -> endFuture(call, thrown));
    }
    return result;
  }

  private void endFuture(LockedCall call, @Nullable Throwable thrown) {
    if (thrown != null) {
      failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
      // The scheduler drops the future, so nobody else would say why.
      LOG.error("The future of scheduled method " + job.id + " failed", failure);
    }
    call.futureEnded();
  }

  private void handBack() {
    left.complete(true);
    reported.copy().completeOnTimeout(false, FOR_THE_REPORT.toNanos(), NANOSECONDS).join();
  }

  /** Completes when the method has begun, or the attempt has been given back. */
  CompletableFuture<Boolean> hurry() {
    return begun
        .completeOnTimeout(false, TO_BEGIN_WHEN_STOPPING.toNanos(), NANOSECONDS)
        .thenCompose(began -> began ? begun : reported);
  }

  /** Returns true if the work is done, so that this instance must not try it again. */
  boolean awaitEndAndReport() {
    lease.onLost(() -> begun.complete(false));
    boolean began =
        begun.completeOnTimeout(false, NANOSECONDS.convert(timeToBegin), NANOSECONDS).join();
    if (began) {
      left.join();
    }
    Throwable thrown = failure;
    boolean done = began && (thrown == null || hasCommitted(thrown));
    String outcome = done ? "succeeded" : "failed";
    try (lease) {
      if (done) {
        lease.succeed();
      } else if (thrown != null) {
        lease.fail(thrown);
      } else {
        LOG.warn("Giving back a firing of " + job.id + ": its executor has not begun it");
        lease.giveBack();
      }
    } catch (LockLostException lost) {
      outcome = "stopped";
    } catch (LockException | IllegalStateException e) {
      LOG.warn("Could not give back a firing of " + job.id + ": " + e.getMessage());
    } finally {
      reported.complete(true);
    }
    locking.meters.asked(job.locked.name.text, "acquired", waitedNanos);
    locking.meters.attempted(job, outcome);
    return done;
  }

  private static boolean hasCommitted(Throwable failure) {
    return failure instanceof LockLostAfterCommitException loss && !loss.isPartial();
  }
}
