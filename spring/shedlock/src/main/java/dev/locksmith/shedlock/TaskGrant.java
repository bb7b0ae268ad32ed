package dev.locksmith.shedlock;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.Locks;
import dev.locksmith.support.Daemons;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;

/**
 * One task's grant of its lock. ShedLock cannot tell a task of a lost lease, so a timed hold of
 * {@code lockAtMostFor} keeps others out, and the lease serves to change that hold. Once the lease
 * is lost, only an eviction can end the hold early.
 *
 * <p>Fields that end in "Until" count from the grant, on the monotonic clock.
 */
final class TaskGrant {
  private static final Logger LOG = System.getLogger(LocksmithLockProvider.class.getName());
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

  private final Locks locks;
  private final DistributedLock lock;
  private final Lease lease;
  private final long grantedAt = System.nanoTime();

  private Duration atLeastUntil = Duration.ZERO;
  private Duration atMostUntil = Duration.ZERO;

  /** The latest end of any hold that was sent, whether or not the store confirmed it. */
  private Duration mayStandUntil;

  /** Completes with true when it is due, and with false when it is called off. */
  private CompletableFuture<Boolean> timer = new CompletableFuture<>();

  private boolean ended;

  private TaskGrant(Locks locks, DistributedLock lock, Lease lease, Duration hold) {
    this.locks = locks;
    this.lock = lock;
    this.lease = lease;
    mayStandUntil = hold;
  }

  static Optional<TaskGrant> tryAcquire(Locks locks, LockConfiguration terms) {
    DistributedLock lock = locks.lock(terms.getName());
    Duration hold = holdFor(lock, terms);
    Optional<TaskGrant> grant =
        lock.holdAtLeast(hold).tryAcquire().map(lease -> new TaskGrant(locks, lock, lease, hold));
    grant.ifPresent(granted -> granted.follow(terms, hold));
    return grant;
  }

  private static Duration holdFor(DistributedLock lock, LockConfiguration terms) {
    return longer(timeable(lock, terms.getLockAtMostFor()), leastLeft(terms));
  }

  /** Returns the time, or a part of it on a store that cannot time the whole. */
  private static Duration timeable(DistributedLock lock, Duration time) {
    for (Duration part = time; ; part = part.dividedBy(2)) {
      try {
        var unused = lock.holdAtLeast(part);
        return part;
      } catch (IllegalArgumentException tooLong) {
        // Every store can time a hold of zero, so the loop ends.
      }
    }
  }

  /** ShedLock counts {@code lockAtLeastFor} from the making of the terms. */
  private static Duration leastLeft(LockConfiguration terms) {
    return longer(
        Duration.between(ClockProvider.now(), terms.getLockAtLeastUntil()), Duration.ZERO);
  }

  private static Duration longer(Duration one, Duration other) {
    return Collections.max(List.of(one, other));
  }

  String name() {
    return lease.name();
  }

  private Duration age() {
    return Duration.ofNanos(System.nanoTime() - grantedAt);
  }

  private Duration timeTo(Duration moment) {
    return longer(moment.minus(age()), Duration.ZERO);
  }

  private synchronized void follow(LockConfiguration terms, Duration hold) {
    atLeastUntil = leastLeft(terms).plus(age());
    atMostUntil = terms.getLockAtMostFor().plus(age());
    planAfterHold(hold, terms.getLockAtMostFor());
  }

  /** A hold that falls short is renewed early, so that most of it is left in any outage. */
  private void planAfterHold(Duration hold, Duration wanted) {
    plan(hold.compareTo(wanted) < 0 ? hold.dividedBy(4) : wanted, this::renewOrExpire);
  }

  private void plan(Duration delay, Runnable task) {
    timer.complete(false);
    timer = new CompletableFuture<>();
    var unused =
        timer
            .completeOnTimeout(true, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS)
            .thenAccept(
                due -> {
                  if (due) {
                    // The timer's thread serves the whole JVM, and must not wait for a store.
                    Daemons.start("shedlock", task);
                  }
                });
  }

  private synchronized void renewOrExpire() {
    if (ended) {
      return;
    }
    Duration left = timeTo(atMostUntil);
    if (left.isZero()) {
      LOG.log(Logger.Level.WARNING, "Releasing {0}: its task has outlasted lockAtMostFor", lease);
      end();
      return;
    }
    Duration hold = longer(timeable(lock, left), timeTo(atLeastUntil));
    try {
      store(hold);
    } catch (LockException e) {
      LOG.log(Logger.Level.WARNING, "Could not renew the hold of {0}: {1}", lease, e.getMessage());
    }
    planAfterHold(hold, left);
  }

  private void store(Duration hold) {
    try {
      lease.holdFor(hold);
    } finally {
      mayStandUntil = longer(mayStandUntil, hold.plus(age()));
    }
  }

  /** Leaves the old terms in force if it returns false, or the store does not answer. */
  synchronized boolean extend(LockConfiguration terms) {
    if (ended || timeTo(atMostUntil).isZero()) {
      return false;
    }
    Duration hold = holdFor(lock, terms);
    try {
      store(hold);
    } catch (LockLostException lost) {
      hold = terms.getLockAtMostFor();
      if (!standsFor(hold)) {
        return false;
      }
    }
    follow(terms, hold);
    return true;
  }

  private boolean standsFor(Duration time) {
    try {
      return locks.holders(name()).stream()
          .anyMatch(
              grant -> grant.token() == lease.token() && grant.timedHold().compareTo(time) >= 0);
    } catch (IllegalStateException locksClosed) {
      return false;
    }
  }

  /** Frees the lock at once, for a task that will not run. */
  synchronized void giveBack() {
    atLeastUntil = Duration.ZERO;
    end();
  }

  /**
   * Frees the lock once {@code lockAtLeastFor} is over. ShedLock expects no exception for a loss.
   */
  synchronized void end() {
    if (ended) {
      return;
    }
    ended = true;
    timer.complete(false);
    try (lease) {
      lease.holdFor(timeTo(atLeastUntil));
    } catch (LockException failure) {
      LOG.log(Logger.Level.WARNING, "Unlocking {0} by eviction: {1}", lease, failure.getMessage());
      if (failure instanceof LockLostException && timeTo(atLeastUntil).isZero()) {
        evict(SHORTEST_PAUSE);
      } else {
        plan(timeTo(atLeastUntil), () -> evict(SHORTEST_PAUSE));
      }
    }
  }

  /** The token spares any later holder. It tries again for as long as the hold may stand. */
  private synchronized void evict(Duration pause) {
    try {
      locks.evict(name(), lease.token());
      return;
    } catch (IllegalStateException locksClosed) {
      LOG.log(Logger.Level.WARNING, "{0} stays taken until lockAtMostFor: Locks is closed", lease);
      return;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (LockException e) {
      LOG.log(Logger.Level.WARNING, "Could not unlock {0} yet: {1}", lease, e.getMessage());
    }
    if (!timeTo(mayStandUntil).isZero()) {
      plan(pause, () -> evict(Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE))));
    }
  }
}
