package dev.locksmith.spring;

import dev.locksmith.JobAttempt;
import dev.locksmith.JobCall;
import dev.locksmith.JobListener.Trouble;
import dev.locksmith.JobResult;
import dev.locksmith.JobRun;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.spring.method.ScheduledJobs;
import dev.locksmith.spring.rows.ShedLockRows;
import dev.locksmith.spring.threads.SideThreads;
import dev.locksmith.spring.timetable.Firing;
import dev.locksmith.spring.timetable.IntervalTimetable;
import dev.locksmith.support.Causes;
import dev.locksmith.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** This instance's part in one firing. All that waits for the store is on the thread of this. */
final class FiringCall {
  private static final Log LOG = LogFactory.getLog(FiringCall.class);

  /** What all the firings of an application share. */
  record Tools(Locks locks, Locking locking, ScheduledJobs jobs) {}

  final FiringThreads threads;
  private final Tools tools;
  private final SpringTask task;
  private final ScheduledJob job;
  private final Firing firing;

  private volatile @Nullable String missed;
  private boolean counted;
  private final CompletableFuture<Boolean> stopping = new CompletableFuture<>();

  private CompletableFuture<?> asking = new CompletableFuture<>();
  private CompletableFuture<Optional<FiringAttempt>> answer =
      CompletableFuture.completedFuture(Optional.empty());

  FiringCall(Tools tools, SpringTask task, Firing firing) {
    this.tools = tools;
    this.task = task;
    this.firing = firing;
    job = task.job();
    threads = new FiringThreads(task);
  }

  void run() {
    try {
      contend();
    } catch (RuntimeException e) {
      Throwable failure = e instanceof CompletionException ? Causes.unwrapped(e) : e;
      if (failure instanceof CancellationException) {
        LOG.info("Leaving " + this + " to other instances: the application is stopping");
      } else {
        count("unavailable");
        threads.execute(
            () -> {
              throw failure instanceof RuntimeException unchecked ? unchecked : e;
            });
      }
    } finally {
      threads.needNone();
    }
  }

  private void contend() {
    String lock = job.nameLock();
    String name = tools.jobs().nameOf(job, lock);
    Optional<Firing> owed = owedRun(name);
    if (owed.isEmpty()) {
      count("elsewhere");
      return;
    }
    JobCall call =
        job.locked.job(tools.locks(), name, lock, owed.get()).reportingTo(this::hear).call();
    ShedLockRows rows = tools.locking().rowsFor(job.locked.mode);
    FiringRow row =
        rows == null ? null : new FiringRow(rows, task, firing, !name.equals(lock), stopping);
    for (var next = ask(call, lock, row); next.isPresent(); next = ask(call, lock, row)) {
      FiringAttempt attempt = next.get();
      count("claimed");
      threads.execute(() -> attempt.runThrough(task.method()));
      if (attempt.awaitEndAndReport()) {
        return;
      }
    }
    LockException withoutRow = row == null ? null : row.failure();
    if (withoutRow != null && !(withoutRow instanceof LockBusyException)) {
      throw withoutRow;
    }
    count(withoutRow != null || call.result() == JobResult.MISSED ? "missed" : "elsewhere");
    String line = withoutRow == null ? missed : withoutRow.getMessage();
    if (line != null && job.locked.throwsWhenMissed()) {
      throw new LockBusyException(line);
    }
  }

  private Optional<Firing> owedRun(String name) {
    if (!(job.timetable instanceof IntervalTimetable interval)) {
      return Optional.of(firing);
    }
    List<JobRun> history;
    try {
      history = tools.locks().history(name);
    } catch (LockException unread) {
      // The call itself waits out an outage, and goes on where the store keeps no records.
      history = List.of();
    }
    return job.locked.waitsForEarlierRuns()
        ? Optional.of(interval.allowingForRuns(history, firing))
        : interval.inLightOf(history, firing);
  }

  private Optional<FiringAttempt> ask(JobCall call, String lock, @Nullable FiringRow row) {
    long askedAt = System.nanoTime();
    CompletableFuture<Optional<JobAttempt>> asked;
    CompletableFuture<Optional<FiringAttempt>> next;
    synchronized (this) {
      if (stopping.isDone()) {
        throw new CancellationException();
      }
      asked = call.nextAttemptAsync();
      asking = asked;
      CompletableFuture<Optional<JobAttempt>> whole =
          row == null
              ? asked
              : asked.thenApplyAsync(granted -> granted.flatMap(row::join), SideThreads.POOL);
      next = whole.thenApply(granted -> granted.map(lease -> attempt(lease, lock, askedAt)));
      answer = next;
    }
    // An attempt that got no row has been closed, and the call decides whether another follows.
    return next.join().isPresent() || asked.join().isEmpty() ? next.join() : ask(call, lock, row);
  }

  private FiringAttempt attempt(JobAttempt lease, String lock, long askedAt) {
    return new FiringAttempt(
        tools.locking(), job, lock, lease, System.nanoTime() - askedAt, firing.period().length());
  }

  /** Ends the wait. It completes when no attempt is left that has been granted but not begun. */
  synchronized CompletableFuture<?> windDown() {
    stopping.complete(true);
    asking.cancel(false);
    return answer
        .exceptionally(cancelled -> Optional.empty())
        .thenCompose(
            attempt ->
                attempt.map(FiringAttempt::hurry).orElse(CompletableFuture.completedFuture(true)));
  }

  private void hear(Trouble trouble, String line) {
    if (trouble == Trouble.MISSED) {
      missed = line;
    }
    if (trouble == Trouble.NO_RECORDS) {
      LOG.debug(line);
    } else {
      LOG.warn(line);
    }
  }

  /** Counts the firing under its first outcome. */
  void count(String outcome) {
    if (!counted) {
      counted = true;
      tools.locking().meters.fired(job.locked.name.text, outcome);
      LOG.debug(this + ": " + outcome);
    }
  }

  @Override
  public String toString() {
    return "firing " + firing.period().label() + " of " + Text.printable(job.id);
  }
}
