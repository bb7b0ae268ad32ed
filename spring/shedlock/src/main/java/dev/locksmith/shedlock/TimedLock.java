package dev.locksmith.shedlock;

import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.spi.Daemons;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;

/** A lease that ends at {@code lockAtMostFor}. A lease's own cap could not be extended. */
final class TimedLock extends AbstractSimpleLock {
  private static final Logger LOG = System.getLogger(LocksmithLockProvider.class.getName());

  private final Lease lease;
  private final long grantedAt = System.nanoTime();

  /** True if the time ran out, and false if an unlock or an extension came first. */
  private final CompletableFuture<Boolean> ranOut = new CompletableFuture<>();

  private TimedLock(Lease lease, LockConfiguration terms) {
    super(terms);
    this.lease = lease;
  }

  static SimpleLock start(Lease lease, LockConfiguration terms) {
    TimedLock lock = new TimedLock(lease, terms);
    var unused =
        lock.ranOut
            .completeOnTimeout(true, lock.mostNanos(), TimeUnit.NANOSECONDS)
            .thenAccept(lock::timerEnded);
    return lock;
  }

  /** ShedLock counts it from the making of the terms. */
  static Duration leastHold(LockConfiguration terms) {
    Duration left = Duration.between(ClockProvider.now(), terms.getLockAtLeastUntil());
    return left.isNegative() ? Duration.ZERO : left;
  }

  private long mostNanos() {
    return TimeUnit.NANOSECONDS.convert(lockConfiguration.getLockAtMostFor());
  }

  private void timerEnded(boolean late) {
    if (late) {
      LOG.log(Logger.Level.WARNING, "Releasing {0}: its task has outlasted lockAtMostFor", lease);
      // The timer's thread serves the whole JVM, and must not wait for a store.
      Daemons.start("release", this::release);
    }
  }

  @Override
  protected void doUnlock() {
    ranOut.complete(false);
    release();
  }

  @Override
  protected Optional<SimpleLock> doExtend(LockConfiguration terms) {
    if (System.nanoTime() - grantedAt >= mostNanos()) {
      return Optional.empty();
    }
    try {
      // If the store does not answer, this lock and its timer stand.
      lease.holdFor(leastHold(terms));
    } catch (LockLostException lost) {
      doUnlock();
      return Optional.empty();
    }
    return ranOut.complete(false) ? Optional.of(start(lease, terms)) : Optional.empty();
  }

  /** ShedLock has no way to tell a task of a loss, and expects no exception for one. */
  private void release() {
    try {
      lease.close();
    } catch (LockLostException lost) {
      LOG.log(Logger.Level.WARNING, "A task may not have run alone: {0}", lost.getMessage());
    }
  }
}
