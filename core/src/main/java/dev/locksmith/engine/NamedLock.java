package dev.locksmith.engine;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.LockedTask;
import dev.locksmith.spi.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/** The blocking and asynchronous faces of a {@link Pending} call. */
final class NamedLock implements DistributedLock {
  /** Lets a healthy store take the withdrawal before an interrupted caller goes on. */
  private static final long WITHDRAWAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Engine engine;
  private final List<String> names;
  private final Terms terms;

  /** Takes the names in order, each once. */
  NamedLock(Engine engine, List<String> names, Terms terms) {
    this.engine = engine;
    this.names = names;
    this.terms = terms;
  }

  @Override
  public String name() {
    return terms.name();
  }

  @Override
  public Lease acquire() throws InterruptedException {
    return await(Patience.FOREVER, true).orElseThrow();
  }

  @Override
  public Optional<Lease> tryAcquire() {
    try {
      return await(0, false);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("interrupted before the store answered", e);
    }
  }

  @Override
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return await(Patience.nanos(wait), false);
  }

  private Pending start(long waitNanos, boolean untilGranted) {
    if (names.size() > 1) {
      return SetAcquisition.start(engine, names, terms, waitNanos);
    }
    Periods periods = terms.periods();
    return periods == null
        ? Acquisition.start(engine, terms, waitNanos)
        : PeriodAcquisition.start(engine, terms, periods, waitNanos, untilGranted);
  }

  private Optional<Lease> await(long waitNanos, boolean untilGranted) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Pending acquisition = start(waitNanos, untilGranted);
    try {
      return acquisition.result().get().map(lease -> lease);
    } catch (InterruptedException e) {
      engine.time.awaitDone(acquisition.abandon(), WITHDRAWAL_NANOS);
      throw e;
    } catch (ExecutionException e) {
      throw Failures.unavailable(e);
    }
  }

  @Override
  public CompletableFuture<Lease> acquireAsync() {
    return async(start(Patience.FOREVER, true), Optional::orElseThrow);
  }

  @Override
  public CompletableFuture<Optional<Lease>> tryAcquireAsync() {
    return tryAcquireAsync(Duration.ZERO);
  }

  @Override
  public CompletableFuture<Optional<Lease>> tryAcquireAsync(Duration wait) {
    return async(start(Patience.nanos(wait), false), outcome -> outcome.map(lease -> lease));
  }

  private <T> CompletableFuture<T> async(
      Pending acquisition, Function<Optional<? extends Lease>, T> shape) {
    CompletableFuture<T> future = new CompletableFuture<>();
    Futures.<Optional<? extends Pending.Grant>>whenDone(
        acquisition.result(),
        outcome ->
            engine.time.callBack(
                () -> {
                  if (!future.complete(shape.apply(outcome))) {
                    outcome.ifPresent(Pending.Grant::undo);
                  }
                }),
        failure -> engine.time.callBack(() -> future.completeExceptionally(failure)));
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
    return on(terms.holdingAtLeast(time));
  }

  @Override
  public DistributedLock holdAtMost(Duration time) {
    return on(terms.holdingAtMost(time));
  }

  @Override
  public DistributedLock oncePer(Duration period) {
    return oncePer(new Periods(period, Clock.system(ZoneId.systemDefault()), null));
  }

  @Override
  public DistributedLock oncePer(Duration period, ZoneId zone) {
    return oncePer(new Periods(period, Clock.system(zone), zone));
  }

  DistributedLock oncePer(Periods periods) {
    if (names.size() > 1) {
      throw new UnsupportedOperationException("a period is claimed for one name, not for several");
    }
    Duration longest = engine.store.longestHold().dividedBy(2);
    if (periods.length().compareTo(longest) > 0) {
      throw new IllegalArgumentException(
          "this backend cannot time a period longer than %d hours".formatted(longest.toHours()));
    }
    return on(terms.oncePer(periods));
  }

  private DistributedLock on(Terms changed) {
    return new NamedLock(engine, names, changed);
  }

  @Override
  public Lock asJavaLock() {
    return new JavaLock(this, List.of(names, terms.sharing()), engine.javaLockHolders);
  }

  @Override
  public String toString() {
    return "DistributedLock[" + Text.quoted(name()) + "]";
  }
}
