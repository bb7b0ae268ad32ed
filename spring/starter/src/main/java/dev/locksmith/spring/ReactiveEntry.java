package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.spring.method.LockedMethod;
import dev.locksmith.spring.threads.SideThreads;
import dev.locksmith.support.Causes;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Takes the locks of one subscription, and keeps no thread waiting. */
final class ReactiveEntry {
  /** The subscriber's transaction, which keeps the locks of the calls in it until it ends. */
  interface Transaction {
    /** Its calls line up here, since each may find that the one before has left it the lock. */
    SiblingTurns turns();

    Lenders lenders();

    void keepCallersLock(MethodRun run);
  }

  private final Locking locking;
  private final LockedMethod locked;
  private final LockRequest request;
  private final CompletableFuture<Boolean> stop;
  private final Runnable stopper;
  private final LockUse use = new LockUse();
  private volatile @Nullable LockedCall own;

  /**
   * Makes one that has asked for nothing yet.
   *
   * @param stop ends the wait. This completes it when a lock is lost or the context closes
   */
  ReactiveEntry(
      Locking locking, LockedMethod locked, LockRequest request, CompletableFuture<Boolean> stop) {
    this.locking = locking;
    this.locked = locked;
    this.request = request;
    this.stop = stop;
    stopper = () -> stop.complete(true);
  }

  /** Completes on a side thread, with nothing if the lock is busy. */
  CompletableFuture<Optional<MethodRun>> begin(Lenders lenders, @Nullable Transaction transaction) {
    SiblingTurns.Place place =
        lenders.lineUp(request, transaction == null ? null : transaction.turns());
    return untilStopped(place.turnWithin(locked.longestWaitNanos()))
        .thenCompose(
            inTime -> {
              if (!inTime) {
                return CompletableFuture.completedFuture(false);
              }
              LockRequest rest = lenders.lendTo(use, request);
              return acquire(transaction == null ? rest : transaction.lenders().lendTo(use, rest));
            })
        .handleAsync(
            (held, failure) -> {
              if (failure != null || !held) {
                return withdraw(place, failure);
              }
              MethodRun run = new MethodRun(request, use, place);
              if (transaction != null) {
                transaction.keepCallersLock(run);
              }
              return Optional.of(run);
            },
            SideThreads.POOL);
  }

  private CompletableFuture<Boolean> acquire(LockRequest rest) {
    use.calls().forEach(call -> call.stoppers.add(stopper));
    if (rest.names().isEmpty()) {
      return CompletableFuture.completedFuture(true);
    }
    LockedCall call = locking.calls.open(rest, stopper);
    use.kept(call);
    own = call;
    return untilStopped(locking.acquireAsync(locked, rest))
        .thenApply(
            granted -> {
              granted.ifPresent(lease -> locking.grant(call, locked, lease, lease::close));
              return granted.isPresent();
            });
  }

  private <T> CompletableFuture<T> untilStopped(CompletableFuture<T> waiting) {
    var unused = stop.thenRun(() -> waiting.cancel(false));
    return waiting;
  }

  private Optional<MethodRun> withdraw(SiblingTurns.Place place, @Nullable Throwable failure) {
    try {
      stopListening();
      List<Lease> borrowed =
          use.calls().stream().flatMap(call -> Optional.ofNullable(call.lease()).stream()).toList();
      borrowed.forEach(Lease::checkHeld);
    } finally {
      place.end();
      use.leave();
    }
    if (failure == null) {
      return Optional.empty();
    }
    Throwable cause = Causes.unwrapped(failure);
    throw new CompletionException(
        cause instanceof CancellationException ? RunningCalls.closing() : cause);
  }

  /** Returns the lease that it took itself, and did not borrow, if any. */
  @Nullable Lease ownLease() {
    LockedCall call = own;
    return call == null ? null : call.lease();
  }

  /** A borrowed lock may outlive any number of nested calls, and must not remember them. */
  void stopListening() {
    use.calls().forEach(call -> call.stoppers.remove(stopper));
  }
}
