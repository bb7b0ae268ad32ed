package dev.locksmith.engine.job;

import dev.locksmith.JobAttempt;
import dev.locksmith.JobListener.Trouble;
import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.engine.job.JobSteps.Seen;
import dev.locksmith.engine.job.StoredRun.Report;
import dev.locksmith.engine.job.StoredRun.Stage;
import dev.locksmith.engine.lease.HeldLease;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.lease.UndoableLease;
import dev.locksmith.engine.steps.EngineClaim;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, from its hand-out to its report. It reports before it releases, so that an open run
 * without its lock is a dead one. Only the lock decides whether it is held.
 */
public final class RunLease implements JobAttempt, UndoableLease {
  private static final int LONGEST_CLASS_NAME = 200;

  private record Ending(Stage stage, OptionalInt exitStatus, String exception) {
    Ending(Stage stage) {
      this(stage, OptionalInt.empty(), "");
    }
  }

  private final PeriodCall call;
  private final Timeline time;
  private final StoredRun entry;
  private final HeldLease lock;
  private final @Nullable HeldLease marker;

  /** Stands for the run until its first report. */
  private final EngineClaim claim;

  private final boolean isOncePer;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicBoolean hasSent = new AtomicBoolean();
  private volatile Ending ending;
  private volatile boolean givenBack;
  private volatile boolean closedWhileHeld;

  RunLease(
      PeriodCall call,
      StoredRun entry,
      HeldLease lock,
      @Nullable HeldLease marker,
      EngineClaim claim) {
    this.call = call;
    this.entry = entry;
    this.lock = lock;
    this.marker = marker;
    this.claim = claim;
    time = call.client.time();
    isOncePer = call.terms.face() != JobTerms.Face.JOB;
    ending = new Ending(isOncePer ? Stage.SUCCEEDED : Stage.FAILED);
    // The lease has lapsed or run out under a job that is still going.
    Futures.whenDone(
        lock.retired(),
        () -> {
          if (!closed.get()) {
            var unused = report(Stage.STOPPED);
          }
        });
  }

  @Override
  public String period() {
    return entry.period().label();
  }

  @Override
  public int number() {
    return entry.attempt();
  }

  @Override
  public void succeed() {
    ending = new Ending(Stage.SUCCEEDED);
  }

  @Override
  public void fail(Throwable failure) {
    String name = failure.getClass().getName();
    ending =
        new Ending(
            Stage.FAILED,
            OptionalInt.empty(),
            name.substring(Math.max(0, name.length() - LONGEST_CLASS_NAME)));
  }

  @Override
  public void exit(int status) {
    ending = new Ending(status == 0 ? Stage.SUCCEEDED : Stage.FAILED, OptionalInt.of(status), "");
  }

  @Override
  public void stop() {
    ending = new Ending(Stage.STOPPED, ending.exitStatus(), "");
  }

  @Override
  public void giveBack() {
    if (closed.get()) {
      checkHeld();
    }
    givenBack = true;
    try {
      if (marker != null) {
        marker.cancelHold();
      }
    } catch (LockException e) {
      lock.cancelHoldUnheard();
      throw e;
    }
    lock.holdFor(Duration.ZERO);
  }

  @Override
  public void holdFor(Duration hold) {
    if (isOncePer && hold.isZero()) {
      giveBack();
      return;
    }
    if (closed.get()) {
      checkHeld();
    }
    lock.holdFor(hold);
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    boolean held = lock.isHeld();
    closedWhileHeld = held;
    CompletableFuture<?> settled = report(outcome());
    if (marker != null) {
      marker.releaseUnheard();
      if (givenBack) {
        marker.noteIfLeftOver();
        // Or else a host that keeps no record could find the period still marked.
        settled = CompletableFuture.allOf(settled, marker.retired());
      }
    }
    long patience = isOncePer ? Patience.ANSWER : JobSteps.LAST_WORD_NANOS + Patience.ANSWER;
    time.awaitDone(settled, held || hasSucceeded() ? patience : Patience.RELEASE);
    if (!held || (settled.isDone() && lock.isHeld())) {
      lock.close();
    } else {
      // The job ended under its lock, so a loss since then is none of its caller's concern.
      lock.noteIfLeftOver();
      Futures.whenDone(settled, lock::releaseUnheard);
    }
  }

  /** A success that was said outright stands after a loss too, or its work would be done again. */
  private boolean hasSucceeded() {
    return ending.stage() == Stage.SUCCEEDED && !givenBack && (closedWhileHeld || !isOncePer);
  }

  private Stage outcome() {
    if (hasSucceeded()) {
      return Stage.SUCCEEDED;
    }
    return closedWhileHeld && ending.stage() != Stage.STOPPED ? Stage.FAILED : Stage.STOPPED;
  }

  private CompletableFuture<?> report(Stage stage) {
    Ending said = ending;
    boolean back = givenBack;
    Instant now = call.terms.clock().instant();
    Report report = new Report(stage, now, said.exitStatus(), said.exception(), Instant.EPOCH);
    return send(seen -> seen.record().reported(entry.id(), report.settled(seen.storeTime()), back));
  }

  /** Completes when the word has landed or been given up. Closing the engine waits for that. */
  private CompletableFuture<?> send(Function<Seen, JobRecord> change) {
    OpenClaims claims = call.client.claims();
    EngineClaim word = claim;
    if (hasSent.getAndSet(true)) {
      word = new EngineClaim(claim.name(), claim.sharing());
      try {
        claims.enrol(word);
      } catch (IllegalStateException closedMeanwhile) {
        return word.retired;
      }
    }
    EngineClaim sent = word;
    Futures.<Boolean>whenDone(
        call.steps.persist(change),
        landed -> claims.retire(sent, true),
        failure ->
            Futures.whenDone(
                call.findings.tell(
                    Trouble.UNREPORTED,
                    "has ended, but will show as died: " + Failures.describe(failure)),
                () -> claims.retire(sent, true)));
    return sent.retired;
  }

  @Override
  public void undo() {
    closed.set(true);
    givenBack = true;
    Withdrawal withdrawal = new Withdrawal(Set.of(entry.id()));
    var unused = withdrawal.thenUndo(send(withdrawal::of), lock, marker);
  }

  boolean isClosed() {
    return closed.get();
  }

  /** Says whether its call has no more to do, whatever the record shows. */
  boolean endsItsCall() {
    return givenBack || hasSucceeded();
  }

  boolean isRun(StoredRun run) {
    return run.id() == entry.id();
  }

  @Override
  public String name() {
    return lock.name();
  }

  @Override
  public long token() {
    return lock.token();
  }

  @Override
  public boolean isHeld() {
    return !closed.get() && lock.isHeld();
  }

  @Override
  public void checkHeld() {
    lock.checkHeld();
    if (closed.get()) {
      throw new LockLostException("lock " + Text.quoted(name()) + " was released", null);
    }
  }

  @Override
  public Duration remaining() {
    return closed.get() ? Duration.ZERO : lock.remaining();
  }

  @Override
  public void onLost(Runnable action) {
    lock.onLost(
        () -> {
          if (!closedWhileHeld) {
            action.run();
          }
        });
  }

  @Override
  public void keep(Object object) {
    lock.keep(object);
  }

  @Override
  public CompletableFuture<?> retired() {
    return lock.retired();
  }

  @Override
  public String toString() {
    return lock.toString();
  }
}
