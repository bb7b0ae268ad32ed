package dev.locksmith.spring;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.spring.method.LockedMethod;
import dev.locksmith.spring.rows.HeldRow;
import dev.locksmith.spring.rows.RowLease;
import dev.locksmith.spring.rows.RowSource.RowAnswer;
import dev.locksmith.spring.rows.RowSource.RowState;
import dev.locksmith.spring.rows.ShedLockRows;
import dev.locksmith.spring.threads.SideThreads;
import dev.locksmith.support.Causes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One call's wait for its locks and their rows. It lets the locks go while a row is taken, or a
 * firing would be held up behind it and never see that an old instance has the row.
 */
final class RowWait {
  private final ShedLockRows rows;
  private final LockedMethod locked;
  private final List<String> names;
  private final DistributedLock lock;
  private final long startedAt = System.nanoTime();
  private final CompletableFuture<Optional<Lease>> result = new CompletableFuture<>();
  private volatile CompletableFuture<?> asking = new CompletableFuture<>();
  private volatile boolean warned;

  RowWait(ShedLockRows rows, LockedMethod locked, List<String> names, DistributedLock lock) {
    this.rows = rows;
    this.locked = locked;
    this.names = names;
    this.lock = lock;
  }

  /** Cancelling the result leaves nothing held. */
  CompletableFuture<Optional<Lease>> start() {
    var unused = result.whenComplete((lease, failure) -> asking.cancel(false));
    ask();
    return result;
  }

  private long nanosLeft() {
    return Math.max(0, locked.longestWaitNanos() - (System.nanoTime() - startedAt));
  }

  private void ask() {
    CompletableFuture<Optional<Lease>> next;
    try {
      next = lock.tryAcquireAsync(Duration.ofNanos(nanosLeft()));
    } catch (RuntimeException closed) {
      result.completeExceptionally(closed);
      return;
    }
    asking = next;
    if (result.isDone()) {
      next.cancel(false);
    }
    var unused =
        next.thenAcceptAsync(
                granted -> granted.ifPresentOrElse(this::takeRows, () -> result.complete(granted)),
                SideThreads.POOL)
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    result.completeExceptionally(Causes.unwrapped(failure));
                  }
                });
  }

  private void takeRows(Lease lease) {
    List<HeldRow> held = new ArrayList<>();
    LockUnavailableException outage = null;
    boolean handedOut = false;
    try {
      handedOut = takeAll(held) && result.complete(Optional.of(new RowLease(lease, held)));
    } catch (LockUnavailableException e) {
      outage = e;
    } finally {
      if (!handedOut) {
        new RowLease(lease, held).undo(!locked.holdAtLeast.isZero());
      }
    }
    if (!result.isDone()) {
      askAgainOrEnd(outage);
    }
  }

  private boolean takeAll(List<HeldRow> held) {
    for (String name : names) {
      RowAnswer answer = rows.take(name, locked.holdAtLeast, Duration.ZERO, null);
      Optional.ofNullable(answer.row()).ifPresent(held::add);
      if (answer.state() != RowState.OURS) {
        return false;
      }
    }
    return true;
  }

  private void askAgainOrEnd(@Nullable LockUnavailableException outage) {
    long left = nanosLeft();
    if (left > 0) {
      if (outage != null && !warned) {
        warned = true;
        LogFactory.getLog(RowWait.class).warn("Still waiting: " + outage.getMessage());
      }
      asking = SideThreads.after(Math.min(left, ShedLockRows.POLL.toNanos()), this::ask);
    } else if (outage == null) {
      result.complete(Optional.empty());
    } else {
      result.completeExceptionally(outage);
    }
  }
}
