package dev.locksmith.engine.acquire;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.engine.lease.HeldLease;
import dev.locksmith.engine.lease.Leases;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.steps.EngineClaim;
import dev.locksmith.engine.time.Backoff;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.engine.time.Warnings;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Moment;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call to acquire one lock: it asks the store until it has a lease, a confirmed "busy" after
 * the wait has run out, or no more patience.
 *
 * <p>Callers, the timer and the store's threads all drive it. State changes under the monitor, and
 * the store and the result are touched outside it. At most one step is in flight, and a withdrawal
 * waits for that step, so that it cannot overtake the grant that it is meant to undo.
 */
final class Acquisition implements Pending<HeldLease>, EngineClaim.Driver {
  /** Bounds the delay after a missed wake-up, and so how late a timed hold seems to end. */
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

  private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);

  private enum State {
    /** No step is in flight. The alarm or a wake-up starts the next. */
    PAUSED,
    ASKING,
    /** A wake-up came during the step, so its answer may be out of date. */
    ASKING_AND_WOKEN,
    /** The call has failed, and withdraws when the step in flight has ended. */
    GIVING_UP,
    /** The claim has been withdrawn, or its lease has taken over. */
    OVER
  }

  /** What the store may have of this claim. */
  private enum Trace {
    NOTHING,
    /** Whatever its answers said. After a final "busy", that is nothing. */
    AS_ANSWERED,
    /** A grant was not taken up, or a step failed and may have taken effect at any time since. */
    UNKNOWN
  }

  /** What the call has heard from the store since it last asked. */
  private enum Contact {
    ANSWERED,
    AWAITED,
    /** Awaited for so long that the log has been told. */
    REPORTED
  }

  private final CompletableFuture<Optional<HeldLease>> result = new CompletableFuture<>();
  private final AsyncStore store;
  private final Timeline time;
  private final OpenClaims claims;
  private final Leases leases;
  private final Terms terms;
  private final EngineClaim claim;
  private final Timeline.Alarm alarm;
  private final long waitEndsAt;
  private final long answerNanos;
  private final long leftoversAtStart;

  private State state = State.PAUSED;
  private Trace trace = Trace.NOTHING;
  private Contact contact = Contact.ANSWERED;
  private long awaitingSince;
  private int pauses;
  private @Nullable Throwable lastFailure;
  private @Nullable HeldLease successor;

  Acquisition(
      AsyncStore store,
      Timeline time,
      OpenClaims claims,
      Leases leases,
      Terms terms,
      long waitNanos) {
    this.store = store;
    this.time = time;
    this.claims = claims;
    this.leases = leases;
    this.terms = terms;
    claim = new EngineClaim(terms.name(), terms.sharing());
    alarm = time.alarm(this::wake);
    waitEndsAt = time.nanoTime() + waitNanos;
    answerNanos = Patience.forAnswer(waitNanos);
    leftoversAtStart = claims.leftovers().mark();
  }

  Acquisition start() {
    claim.driveBy(this);
    claims.enrol(claim);
    wake();
    return this;
  }

  @Override
  public CompletableFuture<Optional<HeldLease>> result() {
    return result;
  }

  @Override
  public CompletableFuture<?> abandon() {
    if (!fail(new LockUnavailableException("the acquire was abandoned", null))
        && !result.isCompletedExceptionally()) {
      result.join().ifPresent(HeldLease::undo);
    }
    return claim.retired;
  }

  @Override
  public void shutDown() {
    fail(OpenClaims.closedMeanwhile());
  }

  @Override
  public void wake() {
    Moment now = time.now();
    Runnable next;
    synchronized (this) {
      next = woken(now);
    }
    if (next != null) {
      next.run();
    }
  }

  /** Changes the state for a wake-up, and returns what is then to do outside the monitor. */
  private @Nullable Runnable woken(Moment now) {
    if (state == State.GIVING_UP || state == State.OVER) {
      // A wake-up that crosses the grant may be the only word that the lease is gone.
      return successor == null ? null : successor::wake;
    }
    if (contact == Contact.ANSWERED) {
      contact = Contact.AWAITED;
      awaitingSince = now.nanos();
    }
    State before = state;
    if (before != State.PAUSED) {
      state = State.ASKING_AND_WOKEN;
    }
    if (now.nanos() - giveUpAt() >= 0) {
      Throwable failure = lastFailure;
      return () -> fail(Failures.unavailable(failure));
    }
    alarm.setAt(giveUpAt());
    if (before != State.PAUSED) {
      return null;
    }
    state = State.ASKING;
    trace = trace == Trace.NOTHING ? Trace.AS_ANSWERED : trace;
    return () -> ask(now);
  }

  private long giveUpAt() {
    long answerDueAt = awaitingSince + answerNanos;
    return answerDueAt - waitEndsAt > 0 ? answerDueAt : waitEndsAt;
  }

  private void ask(Moment sent) {
    boolean willWait = waitEndsAt - sent.nanos() > 0;
    boolean mayMeetOurs = !willWait && claims.leftovers().anyBefore(leftoversAtStart, claim.name());
    Futures.<Attempt>whenDone(
        store.acquire(claim, willWait),
        attempt -> {
          if (attempt instanceof Attempt.Granted granted) {
            granted(granted.token(), Objects.requireNonNullElse(granted.since(), sent), willWait);
          } else if (attempt instanceof Attempt.Undecided undecided) {
            undecided(undecided, sent, willWait);
          } else if (willWait) {
            Duration remaining = ((Attempt.Busy) attempt).remaining();
            endStep(remaining == null ? nextBackoff() : capped(remaining), true, null);
          } else if (mayMeetOurs) {
            endStep(nextBackoff(), false, earlierCallUnsettled());
          } else {
            endAsBusy();
          }
        },
        failure -> stepFailed(failure, willWait));
  }

  private static LockUnavailableException earlierCallUnsettled() {
    return new LockUnavailableException(
        "the store has not yet taken back what an earlier call left of this lock", null);
  }

  private void undecided(Attempt.Undecided undecided, Moment sent, boolean willWait) {
    if (sent.nanos() - waitEndsAt > Patience.VERDICT) {
      fail(new LockUnavailableException(undecided.reason(), null));
    }
    endStep(Backoff.jittered(time.random(), capped(undecided.askAgainAfter())), willWait, null);
  }

  private void endAsBusy() {
    synchronized (this) {
      trace = trace == Trace.UNKNOWN ? trace : Trace.NOTHING;
      state = State.OVER;
    }
    result.complete(Optional.empty());
    withdraw();
  }

  private void granted(long token, Moment since, boolean willWait) {
    if (time.now().mostNanosSince(since) > store.ttl().toNanos() / 2) {
      // A pause or a slow reply used the lease up. Asking again restarts it, if it is still ours.
      synchronized (this) {
        trace = Trace.UNKNOWN;
      }
      endStep(
          nextBackoff(),
          willWait,
          new LockUnavailableException("the store is too slow for the ttl", null));
      return;
    }
    HeldLease lease = leases.start(claim, token, since, terms.atMost());
    State before;
    synchronized (this) {
      before = state;
      state = State.OVER;
      successor = lease;
    }
    alarm.cancel();
    if (before == State.ASKING_AND_WOKEN) {
      lease.wake();
    }
    if (before == State.GIVING_UP || !result.complete(Optional.of(lease))) {
      lease.undo();
    }
  }

  private void stepFailed(Throwable failure, boolean willWait) {
    boolean report;
    synchronized (this) {
      trace = Trace.UNKNOWN;
      long now = time.nanoTime();
      report =
          contact == Contact.AWAITED
              && now - awaitingSince > Patience.ANSWER
              && waitEndsAt - now > 0;
      contact = report ? Contact.REPORTED : contact;
    }
    if (Failures.isRefusal(failure)) {
      fail(Failures.unavailable(failure));
    } else if (report) {
      Warnings.logSoon(
          time,
          "still waiting for lock %s: %s"
              .formatted(Text.quoted(terms.name()), Failures.describe(failure)));
    }
    endStep(nextBackoff(), willWait, failure);
  }

  /**
   * Ends the step in flight, and then withdraws if the call has failed or else plans the next.
   *
   * @param waited whether the step was sent during the wait, so that a last attempt must follow
   * @param failure why the step gave no usable answer, or null if it did
   */
  private void endStep(long pauseNanos, boolean waited, @Nullable Throwable failure) {
    State before;
    synchronized (this) {
      before = state;
      state = before == State.GIVING_UP ? State.OVER : State.PAUSED;
      contact = failure == null ? Contact.ANSWERED : contact;
      lastFailure = failure;
      if (before == State.ASKING) {
        long next = time.nanoTime() + pauseNanos;
        alarm.setAt(waited && next - waitEndsAt > 0 ? waitEndsAt : next);
        return;
      }
    }
    if (before == State.GIVING_UP) {
      withdraw();
    } else {
      wake();
    }
  }

  /** Returns false if the outcome was already decided. */
  private boolean fail(LockUnavailableException failure) {
    State before;
    boolean mayHold;
    synchronized (this) {
      before = state;
      state = before == State.PAUSED || before == State.OVER ? State.OVER : State.GIVING_UP;
      mayHold = before != state && (state == State.GIVING_UP || trace == Trace.UNKNOWN);
    }
    if (mayHold) {
      claims.leftovers().add(claim.name(), claim.retired, () -> false);
    }
    boolean decided = result.completeExceptionally(failure);
    if (before == State.PAUSED) {
      withdraw();
    }
    return decided;
  }

  private void withdraw() {
    alarm.cancel();
    Trace left;
    synchronized (this) {
      left = trace;
    }
    if (left == Trace.NOTHING) {
      claims.retire(claim, true);
    } else {
      claims.release(claim);
    }
  }

  private synchronized long nextBackoff() {
    return Backoff.pauseNanos(time.random(), pauses++);
  }

  /** Also keeps a place in a store's queue alive, by asking at least every third of a ttl. */
  private long capped(Duration pause) {
    long longest = Math.min(LONGEST_PAUSE, store.ttl().toNanos() / 3);
    return Math.max(SHORTEST_PAUSE, Math.min(TimeUnit.NANOSECONDS.convert(pause), longest));
  }
}
