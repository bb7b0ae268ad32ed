package dev.locksmith;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs an asynchronous task on one instance of an application at a time. It is thread-safe.
 *
 * <pre>{@code
 * LockKeeper keeper = new LockKeeper(locks, "import", Duration.ofMinutes(10));
 * CompletableFuture<Optional<Integer>> rows = keeper.tryLock(lease -> importer.start());
 * }</pre>
 */
public final class LockKeeper {
  private final DistributedLock lock;
  private final AtomicReference<@Nullable Lease> current = new AtomicReference<>();

  /**
   * Names the lock, without asking the backend.
   *
   * @param forceLockReleaseAfter when others may take over from a body that has not ended
   */
  public LockKeeper(Locks locks, String lockId, Duration forceLockReleaseAfter) {
    lock = locks.lock(lockId).holdAtMost(forceLockReleaseAfter);
  }

  /**
   * Makes one attempt at the lock, runs the body, and releases when its stage ends. Cancelling the
   * result never releases the lock under a body that has started.
   *
   * @param body gives a stage whose value is not null
   * @return the body's value or failure, or empty if the lock was busy. It fails with {@link
   *     LockLostException} if the lease was lost or ran out before the body ended, and with {@link
   *     LockUnavailableException} if the store did not answer.
   */
  public <T> CompletableFuture<Optional<T>> tryLock(
      Function<Lease, ? extends CompletionStage<T>> body) {
    return lock.tryRunAsync(
        Duration.ZERO,
        lease -> {
          current.set(lease);
          return body.apply(lease);
        });
  }

  /** Says whether this keeper holds the lock now. */
  public boolean isLocked() {
    Lease lease = current.get();
    return lease != null && lease.isHeld();
  }
}
