package dev.locksmith.engine;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.LockedTask;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/** The blocking and asynchronous faces of an {@link Acquisition}. */
final class ExclusiveLock implements DistributedLock {
  /** Lets a healthy store take the withdrawal before an interrupted caller goes on. */
  private static final long WITHDRAWAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Engine engine;
  private final Terms terms;

  ExclusiveLock(Engine engine, Terms terms) {
    this.engine = engine;
    this.terms = terms;
  }

  @Override
  public String name() {
    return terms.name();
  }

  @Override
  public Lease acquire() throws InterruptedException {
    return await(Patience.FOREVER).orElseThrow();
  }

  @Override
  public Optional<Lease> tryAcquire() {
    try {
      return await(0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("interrupted before the store answered", e);
    }
  }

  @Override
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return await(Patience.nanos(wait));
  }

  private Optional<Lease> await(long waitNanos) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Acquisition acquisition = Acquisition.start(engine, terms, waitNanos);
    try {
      return acquisition.result.get().map(lease -> lease);
    } catch (InterruptedException e) {
      Futures.awaitDone(acquisition.abandon(), WITHDRAWAL_NANOS);
      throw e;
    } catch (ExecutionException e) {
      throw Failures.unavailable(e);
    }
  }

  @Override
  public CompletableFuture<Lease> acquireAsync() {
    return async(Patience.FOREVER, Optional::orElseThrow);
  }

  @Override
  public CompletableFuture<Optional<Lease>> tryAcquireAsync() {
    return tryAcquireAsync(Duration.ZERO);
  }

  @Override
  public CompletableFuture<Optional<Lease>> tryAcquireAsync(Duration wait) {
    return async(Patience.nanos(wait), outcome -> outcome.map(lease -> lease));
  }

  private <T> CompletableFuture<T> async(long waitNanos, Function<Optional<HeldLease>, T> shape) {
    Acquisition acquisition = Acquisition.start(engine, terms, waitNanos);
    CompletableFuture<T> future = new CompletableFuture<>();
    Futures.<Optional<HeldLease>>whenDone(
        acquisition.result,
        outcome ->
            engine.callBack(
                () -> {
                  if (!future.complete(shape.apply(outcome))) {
                    outcome.ifPresent(HeldLease::undo);
                  }
                }),
        failure -> engine.callBack(() -> future.completeExceptionally(failure)));
    // The caller may end the future first: by cancel, orTimeout or completeOnTimeout.
    Futures.whenDone(future, acquisition::shutDown);
    return future;
  }

  @Override
  public <T, E extends Exception> Optional<T> tryRun(LockedTask<T, E> task) throws E {
    Optional<Lease> lease = tryAcquire();
    return lease.isEmpty() ? Optional.empty() : Optional.of(GuardedRun.run(lease.get(), task));
  }

  @Override
  public DistributedLock holdAtLeast(Duration time) {
    engine.checkHold(time);
    return new ExclusiveLock(engine, new Terms(terms.name(), time, terms.atMost()));
  }

  @Override
  public DistributedLock holdAtMost(Duration time) {
    return new ExclusiveLock(engine, new Terms(terms.name(), terms.atLeast(), time));
  }

  @Override
  public Lock asJavaLock() {
    return new JavaLock(this, engine.javaLockHolders);
  }

  @Override
  public String toString() {
    return "DistributedLock[" + Labels.quoted(name()) + "]";
  }
}
