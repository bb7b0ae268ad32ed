package dev.locksmith.engine.steps;

import dev.locksmith.engine.time.Backoff;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Moment;
import dev.locksmith.spi.Sharing;
import dev.locksmith.support.DerivedNames;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * One claim on a semaphore, on a store that has only exclusive locks. Each permit is a lock, named
 * as in {@code exports@permit:0}; hosts of different releases must agree on that form.
 *
 * <p>The claim tries them in turn. It moves on only after a definite answer, so it never holds two.
 */
final class PermitSlots implements EngineClaim.Driver {
  /** On a store that bills, a free permit is noticed late by at most this part of the wait. */
  private static final int PART_OF_THE_WAIT = 8;

  private final Claim claim;
  private final long madeAt;
  private volatile long lastRoundAt;
  private volatile Claim current;
  private volatile int index;

  /** Whether the store may have granted the current permit, so that the claim must stay on it. */
  private volatile boolean mayHold;

  private PermitSlots(Claim claim, int first, long now) {
    madeAt = now;
    lastRoundAt = now;
    this.claim = claim;
    index = first;
    current = slot(first);
  }

  /** Each claim starts at a permit of its own, so that rivals seldom meet. */
  static PermitSlots of(Claim claim, Timeline time) {
    return claim.state(
        PermitSlots.class,
        () ->
            new PermitSlots(
                claim, time.random().nextInt(claim.sharing().holders()), time.nanoTime()));
  }

  /** Returns the claim on the permit that is held, or was tried last. */
  Claim current() {
    return current;
  }

  /** Goes on from the permit that another claim had. Returns false if it cannot. */
  boolean moveTo(PermitSlots other) {
    int number = other.index;
    if (mayHold
        || !other.claim.name().equals(claim.name())
        || number >= claim.sharing().holders()) {
      return false;
    }
    moveTo(number);
    return true;
  }

  private void moveTo(int number) {
    index = number;
    current = slot(number);
  }

  boolean isRoundDue(long now, Duration longestPause) {
    long pause = Math.min((lastRoundAt - madeAt) / PART_OF_THE_WAIT, longestPause.toNanos());
    return mayHold || now - lastRoundAt >= pause;
  }

  CompletableFuture<Attempt> acquire(AsyncStore store, Timeline time) {
    lastRoundAt = time.nanoTime();
    CompletableFuture<Attempt> outcome = new CompletableFuture<>();
    tryFromCurrent(store, time, claim.sharing().holders(), outcome);
    return outcome;
  }

  private void tryFromCurrent(
      AsyncStore store, Timeline time, int left, CompletableFuture<Attempt> outcome) {
    Moment sent = time.now();
    mayHold = true;
    Futures.<Attempt>whenDone(
        store.acquire(current, false),
        attempt -> {
          if (attempt instanceof Attempt.Granted granted) {
            Moment since = Objects.requireNonNullElse(granted.since(), sent);
            outcome.complete(new Attempt.Granted(granted.token(), since));
          } else if (attempt instanceof Attempt.Undecided) {
            outcome.complete(attempt);
          } else {
            mayHold = false;
            moveTo((index + 1) % claim.sharing().holders());
            if (left == 1) {
              outcome.complete(allTaken());
            } else {
              tryFromCurrent(store, time, left - 1, outcome);
            }
          }
        },
        outcome::completeExceptionally);
  }

  /** A round over many permits is many steps, so it is repeated less often than a poll. */
  private Attempt allTaken() {
    Duration pause = Duration.ofMillis(claim.sharing().holders());
    return pause.toNanos() > Backoff.LONGEST_NANOS ? Attempt.busyFor(pause) : Attempt.busy();
  }

  private Claim slot(int number) {
    EngineClaim slot =
        new EngineClaim(DerivedNames.permit(claim.name(), number), Sharing.EXCLUSIVE);
    slot.driveBy(this);
    return slot;
  }

  @Override
  public void wake() {
    claim.wake();
  }

  /** The engine shuts down the semaphore's own claim, and does not know of the slots'. */
  @Override
  public void shutDown() {}
}
