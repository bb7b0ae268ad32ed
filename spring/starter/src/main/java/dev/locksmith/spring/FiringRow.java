package dev.locksmith.spring;

import dev.locksmith.JobAttempt;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.spring.rows.HeldRow;
import dev.locksmith.spring.rows.RowAttempt;
import dev.locksmith.spring.rows.RowSource.RowAnswer;
import dev.locksmith.spring.rows.RowSource.RowState;
import dev.locksmith.spring.rows.ShedLockRows;
import dev.locksmith.spring.timetable.Firing;
import dev.locksmith.spring.timetable.IntervalTimetable;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gets ShedLock's row for the attempts of one firing. An attempt that an old instance has
 * forestalled is entered as a success, so that no other new instance tries it. One that gets no row
 * for any other reason has failed, since old instances are skipping the firing too.
 */
final class FiringRow {
  private static final Log LOG = LogFactory.getLog(FiringRow.class);

  /** How far ahead of this host an old instance's clock may be. */
  private static final Duration OLD_IS_EARLY = Duration.ofSeconds(5);

  /** How long after a new instance an old one may fire, and still find the row taken. */
  private static final Duration OLD_IS_LATE = Duration.ofSeconds(30);

  /** What a firing that does not wait gives any other holder of its lock. */
  private static final Duration LEAST_WAIT = Duration.ofSeconds(3);

  private final ShedLockRows rows;
  private final ScheduledJob job;
  private final Firing firing;
  private final boolean sharesLock;
  private final CompletableFuture<Boolean> stopping;
  private final long dueAt;
  private volatile @Nullable LockException failure;

  /**
   * Makes one as the firing begins.
   *
   * @param sharesLock whether other scheduled methods have the lock, and so the row
   */
  FiringRow(
      ShedLockRows rows,
      SpringTask task,
      Firing firing,
      boolean sharesLock,
      CompletableFuture<Boolean> stopping) {
    this.rows = rows;
    this.firing = firing;
    this.sharesLock = sharesLock;
    this.stopping = stopping;
    job = task.job();
    Duration late =
        Duration.between(firing.period().start(), task.scheduler().getClock().instant());
    dueAt = System.nanoTime() - Math.max(0, TimeUnit.NANOSECONDS.convert(late));
  }

  /** Returns why the latest attempt could not run, unless it could or an old instance did. */
  @Nullable LockException failure() {
    return failure;
  }

  /** Returns the attempt with its row, or else closes it. */
  Optional<JobAttempt> join(JobAttempt attempt) {
    failure = null;
    try {
      RowAnswer answer = awaitRow(attempt);
      if (answer.state() == RowState.OURS) {
        HeldRow row = answer.row();
        return Optional.of(row == null ? attempt : new RowAttempt(attempt, row));
      }
      LOG.info("An instance with ShedLock has taken " + this);
      attempt.succeed();
      end(attempt, () -> {});
    } catch (LockException e) {
      LOG.warn("Could not run " + this + ": " + e.getMessage());
      failure = e;
      attempt.fail(e);
      end(attempt, () -> {});
    } catch (RuntimeException e) {
      end(attempt, attempt::giveBack);
      throw e;
    }
    return Optional.empty();
  }

  private void end(JobAttempt attempt, Runnable lastWord) {
    try (attempt) {
      lastWord.run();
    } catch (LockException | IllegalStateException e) {
      LOG.debug("The lock of " + this + " had been lost", e);
    }
  }

  /** Returns once the row is ours, or the firing is an old instance's. */
  private RowAnswer awaitRow(JobAttempt attempt) {
    long startedAt = System.nanoTime();
    while (true) {
      attempt.checkHeld();
      LockException obstacle;
      Duration patience;
      try {
        RowAnswer answer =
            rows.take(attempt.name(), job.locked.holdAtLeast, linger(), firingsAge());
        if (settles(answer.state())) {
          return answer;
        }
        obstacle =
            new LockBusyException(
                "ShedLock's row %s is still taken by an earlier run"
                    .formatted(Text.quoted(attempt.name())));
        patience = answer.state() == RowState.LEFT_BY_NEW ? gap() : waitForOthers();
      } catch (LockUnavailableException outage) {
        obstacle = outage;
        patience = firing.period().outagePatience();
      }
      // It ends in time to leave the lock to the next firing.
      if (since(startedAt).compareTo(patience) >= 0
          || since(dueAt).plus(ShedLockRows.POLL).compareTo(gap().minus(gap().dividedBy(10)))
              >= 0) {
        throw obstacle;
      }
      long pause = ShedLockRows.POLL.toNanos();
      if (stopping.copy().completeOnTimeout(false, pause, TimeUnit.NANOSECONDS).join()) {
        throw new CancellationException();
      }
    }
  }

  /** No run is owed beside one under a fixed delay, and a shared row does not say whose it is. */
  private boolean settles(RowState state) {
    return state == RowState.HELD_BY_OLD
        ? sharesLock || (job.timetable instanceof IntervalTimetable every && every.isDelay)
        : state != RowState.LEFT_BY_NEW;
  }

  /** At an interval, instances fire at any time, so any run in the last one counts. */
  private Duration firingsAge() {
    if (sharesLock) {
      return Duration.ZERO;
    }
    return since(dueAt)
        .plus(
            job.timetable instanceof IntervalTimetable
                ? gap()
                : Collections.min(List.of(gap().dividedBy(4), OLD_IS_EARLY)));
  }

  /** A row that stayed would make old instances skip the lock's other methods. */
  private Duration linger() {
    Duration half = gap().minus(since(dueAt)).dividedBy(2);
    return sharesLock || half.isNegative()
        ? Duration.ZERO
        : Collections.min(List.of(half, OLD_IS_LATE));
  }

  private Duration waitForOthers() {
    return Collections.max(List.of(Duration.ofNanos(job.locked.longestWaitNanos()), LEAST_WAIT));
  }

  private Duration gap() {
    return firing.period().length();
  }

  private static Duration since(long moment) {
    return Duration.ofNanos(System.nanoTime() - moment);
  }

  @Override
  public String toString() {
    return "firing " + firing.period().label() + " of " + Text.printable(job.id);
  }
}
