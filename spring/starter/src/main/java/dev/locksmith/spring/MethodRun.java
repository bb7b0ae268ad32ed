package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.spring.threads.SideThreads;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One run of a locked method, with the future that it returns. It counts the commits made under it,
 * so that a loss can be reported together with what became of the work.
 */
final class MethodRun {
  final LockRequest request;
  final List<LockedCall> calls;
  final Lease lease;

  /** Where the calls line up that borrow its locks. */
  final SiblingTurns turns = new SiblingTurns();

  private final LockUse use;
  private final SiblingTurns.Place place;

  /** The method itself, and each transaction that keeps its locks. */
  private int unfinishedParts = 1;

  private volatile boolean over;
  private int commitsBegun;
  private int commitsLanded;
  private int commitsFailed;
  private boolean commitRefused;

  /** Takes over the use, which holds all the request's names, and the place. */
  MethodRun(LockRequest request, LockUse use, SiblingTurns.Place place) {
    this.request = request;
    this.use = use;
    this.place = place;
    calls = use.calls();
    lease = NestedLease.of(request, calls);
  }

  @Nullable LockedCall callFor(String name) {
    for (LockedCall call : calls) {
      if (Collections.binarySearch(call.request.names(), name) >= 0) {
        return call;
      }
    }
    return null;
  }

  /**
   * Says whether it ended with its lock held, so that work it left behind is no longer under it.
   */
  boolean isOver() {
    return over;
  }

  synchronized void commitBegins() {
    commitsBegun++;
  }

  synchronized void uncountCommit() {
    commitsBegun--;
  }

  synchronized void commitRefused() {
    commitRefused = true;
  }

  synchronized void commitEnded(boolean landed) {
    if (landed) {
      commitsLanded++;
    } else {
      commitsFailed++;
    }
  }

  /** Keeps the locks until {@link #endProlonged} on the method's own thread. */
  synchronized LockUse prolong() {
    unfinishedParts++;
    return use.again();
  }

  /** Like {@link #prolong}, from and for any thread. It returns null if the run is over. */
  synchronized @Nullable LockUse prolongOnAnyThread() {
    if (over) {
      return null;
    }
    unfinishedParts++;
    return use.forAnyThread();
  }

  /** Returns the loss of a lock, if there was one. */
  @Nullable LockException endProlonged(LockUse prolonged) {
    return end(prolonged, null);
  }

  /**
   * Leaves the locks, and returns what the caller must hear in place of the outcome, if anything.
   */
  @Nullable LockException end(@Nullable Throwable failure) {
    return endMethod(use, failure);
  }

  private @Nullable LockException endMethod(LockUse last, @Nullable Throwable failure) {
    try {
      return end(last, failure);
    } finally {
      place.end();
    }
  }

  /** Returns the stage's outcome after the release. Cancelling that frees nothing early. */
  CompletableFuture<?> endAfter(CompletionStage<?> stage) {
    LockUse ofStage = use.forAnyThread();
    use.leave();
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    var unused =
        stage.whenCompleteAsync(
            (value, failure) -> {
              LockException loss = endMethod(ofStage, failure);
              if (loss != null) {
                result.completeExceptionally(loss);
              } else if (failure != null) {
                result.completeExceptionally(failure);
              } else {
                result.complete(value);
              }
            },
            SideThreads.POOL);
    return result;
  }

  private @Nullable LockException end(LockUse ending, @Nullable Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    try (Leaving leaving = ending::leave) {
      lease.checkHeld();
      synchronized (this) {
        over = --unfinishedParts == 0;
      }
    } catch (LockLostException lost) {
      if (cause != null && !isLoss(cause) && onlyCommitsFailed()) {
        // A commit that failed may have landed, and its own exception is the one that says so.
        cause.addSuppressed(lost);
        return null;
      }
      // The loss comes first: the method's failure is most likely our own interrupt.
      if (cause != null) {
        lost.addSuppressed(cause);
      }
      return explain(lost, cause != null);
    }
    // The loss of an inner method's lock knows nothing of what this method had committed.
    return cause instanceof LockException inner && isLoss(inner) ? explain(inner, true) : null;
  }

  private interface Leaving extends AutoCloseable {
    @Override
    void close();
  }

  private static boolean isLoss(Throwable failure) {
    return failure instanceof LockLostException || failure instanceof LockLostAfterCommitException;
  }

  private synchronized boolean onlyCommitsFailed() {
    return commitsFailed > 0 && commitsFailed == commitsBegun;
  }

  /** A transaction of their caller's rolls back, but the runs may have committed others. */
  static LockException explainAll(List<MethodRun> runs, LockLostException lost) {
    return runs.stream()
        .map(run -> run.explain(lost, true))
        .filter(LockLostAfterCommitException.class::isInstance)
        .findAny()
        .orElse(lost);
  }

  /** Returns the loss as it is only if nothing can have committed under this run. */
  synchronized LockException explain(LockException loss, boolean cutShort) {
    return commitsBegun == 0
        ? loss
        : new LockLostAfterCommitException(
            loss, cutShort || commitRefused || commitsLanded < commitsBegun);
  }
}
