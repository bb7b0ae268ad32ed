package dev.locksmith.engine;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.engine.acquire.Pending;
import dev.locksmith.engine.lease.UndoableLease;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Timeline;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Brings the outcome of a {@link Pending} call to its caller, or undoes it if the caller has gone.
 *
 * @param explain words a failure
 */
record Answers(
    Timeline time, Function<Throwable, LockUnavailableException> explain, Hearing hearing) {
  /** Lets a healthy store take the withdrawal before an interrupted caller goes on. */
  private static final long WITHDRAWAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  <G extends UndoableLease> Optional<G> await(Supplier<? extends Pending<? extends G>> starter)
      throws InterruptedException {
    Pending<? extends G> call = start(starter);
    time.lookOutFor(call.result());
    try {
      return heard(call.result().get());
    } catch (InterruptedException e) {
      time.awaitDone(call.abandon(), WITHDRAWAL_NANOS);
      throw failed(e);
    } catch (ExecutionException e) {
      throw failed(explain.apply(e));
    }
  }

  /** Gives the call's outcome in the caller's shape. */
  <G extends UndoableLease, T> CompletableFuture<T> handOut(
      Supplier<? extends Pending<? extends G>> starter, Function<Optional<G>, T> shape) {
    return this.<G, T>async(
        starter,
        (outcome, future) -> {
          if (!future.succeed(shape.apply(outcome))) {
            outcome.ifPresent(this::undo);
          }
        });
  }

  /** Gives the call's outcome, and its future, to the action on a callback thread. */
  <G extends UndoableLease, T> CompletableFuture<T> async(
      Supplier<? extends Pending<? extends G>> starter,
      BiConsumer<Optional<G>, CallersFuture<T>> action) {
    Pending<? extends G> call = start(starter);
    CallersFuture<T> future = new CallersFuture<>(call::shutDown);
    Futures.<Optional<? extends G>>whenDone(
        call.result(),
        outcome -> time.callBack(() -> action.accept(heard(outcome), future)),
        failure -> {
          if (!future.isGivenUp()) {
            time.callBack(() -> future.fail(failed(explain.apply(failure))));
          } else if (hearing.hasListener()) {
            time.callBack(() -> hearing.failed(new CancellationException()));
          }
        });
    return future;
  }

  /** Gives back a grant whose caller has gone. */
  void undo(UndoableLease grant) {
    grant.undo();
    hearing.leaseEnded(false);
  }

  private <P> P start(Supplier<P> starter) {
    try {
      return starter.get();
    } catch (RuntimeException e) {
      throw failed(e);
    }
  }

  private <G extends UndoableLease> Optional<G> heard(Optional<? extends G> outcome) {
    G lease = outcome.orElse(null);
    hearing.answered(lease);
    return Optional.ofNullable(lease);
  }

  private <E extends Exception> E failed(E failure) {
    hearing.failed(failure);
    return failure;
  }
}
