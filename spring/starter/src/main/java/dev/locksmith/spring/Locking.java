package dev.locksmith.spring;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Runs calls under their locks, and claims firings. */
final class Locking {
  private static final Log LOG = LogFactory.getLog(Locking.class);
  private static final boolean HAS_TRANSACTIONS =
      ClassUtils.isPresent(
          "org.springframework.transaction.support.TransactionSynchronization",
          Locking.class.getClassLoader());

  /** Lets clocks differ by more than the gap of a very frequent schedule. */
  private static final Duration SHORTEST_CLAIM = Duration.ofMinutes(1);

  private final Locks locks;
  private final RunningCalls calls;
  private final Meters meters;

  Locking(Locks locks, RunningCalls calls, Meters meters) {
    this.locks = locks;
    this.calls = calls;
    this.meters = meters;
  }

  /**
   * Says whether this instance is the one to run a firing. The claim comes before the lock, so that
   * one instance waits for a run that is still going, and the others go on at once.
   */
  boolean claim(LockedMethod locked, MethodInvocation call, Schedule.Firing firing) {
    // Two jobs may share a lock, and each has firings of its own.
    String name =
        "%s@firing:%s.%s:%s"
            .formatted(
                locked.name.fill(call),
                locked.method.getDeclaringClass().getSimpleName(),
                locked.method.getName(),
                firing.label());
    Duration hold = Collections.max(List.of(firing.gap().multipliedBy(2), SHORTEST_CLAIM));
    String outcome = "unavailable";
    try {
      Optional<Lease> claim = heldUpTo(locks.lock(name), hold).tryAcquire();
      claim.ifPresent(Lease::close);
      outcome = claim.isPresent() ? "claimed" : "elsewhere";
      return claim.isPresent();
    } finally {
      meters.fired(locked.name.text, outcome);
      LOG.debug(name + ": " + outcome);
    }
  }

  /** Some stores cannot time two months, and hours are enough for hosts to agree. */
  private static DistributedLock heldUpTo(DistributedLock lock, Duration time) {
    try {
      return lock.holdAtLeast(time);
    } catch (IllegalArgumentException tooLong) {
      if (time.compareTo(SHORTEST_CLAIM) <= 0) {
        throw tooLong;
      }
      return heldUpTo(lock, time.dividedBy(2));
    }
  }

  @Nullable Object run(LockedMethod locked, MethodInvocation invocation) throws Throwable {
    String name = locked.name.fill(invocation);
    LockedCall call;
    try {
      call = calls.enter(name, locked.holdAtLeast);
    } catch (LockException closing) {
      return locked.failed(closing);
    }
    Object result;
    try {
      result = runIn(call, locked, invocation);
    } catch (Throwable failure) {
      try {
        call.leave();
      } catch (LockLostException lost) {
        // The loss comes first: the method's failure is most likely our own interrupt.
        lost.addSuppressed(failure);
        throw lost;
      }
      throw failure;
    }
    call.leave();
    return result;
  }

  private @Nullable Object runIn(LockedCall call, LockedMethod locked, MethodInvocation invocation)
      throws Throwable {
    Lease lease;
    try {
      lease = call.lease() == null ? acquire(call, locked) : call.lease();
    } catch (LockException failure) {
      return locked.failed(failure);
    }
    if (lease == null) {
      return locked.busy(call.name);
    }
    lease.checkHeld();
    if (HAS_TRANSACTIONS && !locked.returnsStage) {
      CallersTransaction.cover(call, lease);
    }
    Object result = CurrentLease.proceedUnder(lease, invocation);
    return result instanceof CompletionStage<?> stage ? call.keepUntil(stage) : result;
  }

  private @Nullable Lease acquire(LockedCall call, LockedMethod locked) {
    String template = locked.name.text;
    long askedAt = System.nanoTime();
    String outcome = "unavailable";
    Lease lease;
    try {
      lease = locked.acquire(locks.lock(call.name)).orElse(null);
      outcome = lease == null ? "busy" : "acquired";
    } catch (InterruptedException e) {
      outcome = "interrupted";
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("interrupted while waiting for a lock " + template, e);
    } finally {
      meters.asked(template, outcome, System.nanoTime() - askedAt);
    }
    if (lease != null) {
      long grantedAt = System.nanoTime();
      lease.onLost(() -> meters.lost(template));
      call.granted(lease, () -> meters.held(template, System.nanoTime() - grantedAt));
    }
    return lease;
  }
}
