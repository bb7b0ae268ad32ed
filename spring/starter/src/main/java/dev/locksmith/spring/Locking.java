package dev.locksmith.spring;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spring.actuator.Meters;
import dev.locksmith.spring.method.LockMode;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.spring.method.LockedMethod;
import dev.locksmith.spring.rows.ShedLockRows;
import dev.locksmith.support.Causes;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.util.ClassUtils;

/** Runs calls under their locks. */
final class Locking {
  static final boolean HAS_TRANSACTIONS =
      ClassUtils.isPresent(
          "org.springframework.transaction.support.TransactionSynchronization",
          Locking.class.getClassLoader());

  final RunningCalls calls;
  final Meters meters;
  private final Locks locks;
  private volatile @Nullable ShedLockRows rows;

  Locking(Locks locks, RunningCalls calls, Meters meters) {
    this.locks = locks;
    this.calls = calls;
    this.meters = meters;
  }

  @Autowired
  void alsoTake(ObjectProvider<ShedLockRows> shedLock) {
    rows = shedLock.getIfAvailable();
  }

  /** ShedLock has only exclusive locks, so the other modes have nothing to exclude there. */
  @Nullable ShedLockRows rowsFor(LockMode mode) {
    return mode.isExclusive() ? rows : null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The locked method returns it.
  @Nullable Object run(LockedMethod locked, MethodInvocation invocation) throws Throwable {
    if (locked.reactive != null) {
      return ReactiveCall.of(this, locked, (ProxyMethodInvocation) invocation);
    }
    LockRequest request = locked.request(invocation.getThis(), invocation.getArguments());
    MethodRun run;
    try {
      run = begin(locked, request);
    } catch (LockException failure) {
      return locked.failed(failure);
    }
    if (run == null) {
      return locked.busy(request);
    }
    Object result;
    try {
      run.lease.checkHeld();
      if (HAS_TRANSACTIONS) {
        CallersTransaction.cover(run);
      }
      result = CurrentLease.proceedUnder(List.of(CurrentLease.Frame.of(run)), invocation);
    } catch (Throwable failure) {
      LockException loss = run.end(failure);
      if (loss == null) {
        throw failure;
      }
      return locked.failed(loss);
    }
    if (result instanceof CompletionStage<?> stage) {
      return run.endAfter(stage);
    }
    LockException loss = run.end(null);
    return loss == null ? result : locked.failed(loss);
  }

  /** Returns null if a lock is busy. It asks the store only for those that it cannot share. */
  private @Nullable MethodRun begin(LockedMethod locked, LockRequest request) {
    List<LockedCall> own = callsOfThisThread(request);
    LockRequest others =
        request.only(
            request.names().stream().filter(name -> calls.onThisThread(name) == null).toList());
    Lenders lenders = CurrentLease.lendersOf(CurrentLease.frames());
    SiblingTurns.Place place = lenders.lineUp(others, null);
    LockUse use = new LockUse();
    MethodRun run = null;
    try {
      if (reenter(own, use, locked)
          && await(place.turnWithin(locked.longestWaitNanos()))
          && acquire(lenders.lendTo(use, others), use, locked)) {
        run = new MethodRun(request, use, place);
      }
      return run;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException(
          "interrupted while waiting for a lock " + locked.name.text, e);
    } finally {
      if (run == null) {
        place.end();
        use.leave();
      }
    }
  }

  private List<LockedCall> callsOfThisThread(LockRequest request) {
    Set<LockedCall> own = new LinkedHashSet<>();
    for (String name : request.names()) {
      LockedCall call = calls.onThisThread(name);
      if (call != null) {
        Lenders.requireCovered(name, call.request.mode(), request.mode());
        own.add(call);
      }
    }
    return List.copyOf(own);
  }

  /**
   * A nested call shares the lease at once. Where only the caller's transaction keeps the lock, the
   * call must still exclude the future of an earlier one.
   */
  private static boolean reenter(List<LockedCall> own, LockUse use, LockedMethod locked)
      throws InterruptedException {
    for (LockedCall call : own) {
      call.enter();
      use.entered(call);
      boolean nested = CurrentLease.runs().stream().anyMatch(run -> run.calls.contains(call));
      if (!nested && !call.awaitFutures(locked.longestWaitNanos())) {
        return false;
      }
    }
    return true;
  }

  /** An interrupt cancels the future, unless that has its outcome. */
  static <T> T await(CompletableFuture<T> waiting) throws InterruptedException {
    try {
      return waiting.isDone() ? waiting.join() : waiting.get();
    } catch (InterruptedException e) {
      if (waiting.cancel(false)) {
        throw e;
      }
      Thread.currentThread().interrupt();
      return await(waiting);
    } catch (ExecutionException | CompletionException e) {
      throw Causes.unwrapped(e) instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    }
  }

  private boolean acquire(LockRequest request, LockUse use, LockedMethod locked)
      throws InterruptedException {
    if (request.names().isEmpty()) {
      return true;
    }
    LockedCall call = calls.enter(request);
    use.entered(call);
    String template = locked.name.text;
    long askedAt = System.nanoTime();
    String outcome = "unavailable";
    Lease lease;
    try {
      Optional<Lease> granted =
          rowsFor(request.mode()) == null
              ? locked.acquire(request.lockIn(locks))
              : await(ask(locked, request));
      lease = granted.orElse(null);
      outcome = lease == null ? "busy" : "acquired";
    } catch (InterruptedException e) {
      outcome = "interrupted";
      throw e;
    } finally {
      meters.asked(template, outcome, System.nanoTime() - askedAt);
    }
    if (lease != null) {
      grant(call, locked, lease, lease::close);
    }
    return lease != null;
  }

  /** Asks the store. Cancelling the result leaves nothing held. */
  CompletableFuture<Optional<Lease>> acquireAsync(LockedMethod locked, LockRequest request) {
    long askedAt = System.nanoTime();
    CompletableFuture<Optional<Lease>> asking = ask(locked, request);
    var unused =
        asking.whenComplete(
            (lease, failure) ->
                meters.asked(
                    locked.name.text, outcome(lease, failure), System.nanoTime() - askedAt));
    return asking;
  }

  private CompletableFuture<Optional<Lease>> ask(LockedMethod locked, LockRequest request) {
    DistributedLock lock = locked.withHolds(request.lockIn(locks));
    ShedLockRows also = rowsFor(request.mode());
    return also == null
        ? lock.tryAcquireAsync(Duration.ofNanos(locked.longestWaitNanos()))
        : new RowWait(also, locked, request.names(), lock).start();
  }

  private static String outcome(Optional<Lease> lease, @Nullable Throwable failure) {
    if (failure != null) {
      return failure instanceof CancellationException ? "interrupted" : "unavailable";
    }
    return lease.isPresent() ? "acquired" : "busy";
  }

  /**
   * Gives the call its lease.
   *
   * @param release ends the lease once the call and its futures have ended
   */
  void grant(LockedCall call, LockedMethod locked, Lease lease, Runnable release) {
    String template = locked.name.text;
    long grantedAt = System.nanoTime();
    lease.onLost(() -> meters.lost(template));
    call.granted(
        new ExtraHold(locks, call.request, lease),
        release,
        () -> meters.held(template, System.nanoTime() - grantedAt));
  }
}
