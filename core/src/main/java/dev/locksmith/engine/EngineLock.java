package dev.locksmith.engine;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockListener.Use;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.LockedTask;
import dev.locksmith.Schedule;
import dev.locksmith.engine.acquire.Pending;
import dev.locksmith.engine.acquire.Terms;
import dev.locksmith.engine.job.JobClient;
import dev.locksmith.engine.lease.TimedHolds;
import dev.locksmith.engine.lease.UndoableLease;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.support.Causes;
import dev.locksmith.support.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The blocking and asynchronous faces of a {@link Pending} call. */
final class EngineLock implements DistributedLock {
  private final EngineClient client;
  private final Timeline timeline;
  private final List<String> names;
  private final Terms terms;
  private final Use use;

  /** The job that {@code oncePer} has made of it, if any. */
  private final @Nullable EngineJob job;

  /** The names must be whole and in order, each once. */
  EngineLock(
      EngineClient client, List<String> names, Terms terms, Use use, @Nullable EngineJob job) {
    this.client = client;
    this.names = names;
    this.terms = terms;
    this.use = use;
    this.job = job;
    timeline = client.jobs().time();
  }

  Terms terms() {
    return terms;
  }

  boolean isOneLockOf(JobClient jobs) {
    return client.jobs().claims().equals(jobs.claims()) && names.size() == 1 && job == null;
  }

  @Override
  public String name() {
    return client.prefix().shown(terms.name());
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

  private Supplier<Pending<?>> call(long waitNanos, boolean untilGranted) {
    return () ->
        job == null
            ? client.jobs().acquirer().start(names, terms, waitNanos)
            : job.callOncePer(terms, waitNanos, untilGranted).contend();
  }

  private Answers answers() {
    return client.answersTo(terms.name(), use, names, terms);
  }

  private Optional<Lease> await(long waitNanos, boolean untilGranted) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Answers answers = answers();
    return handOut(answers.<UndoableLease>await(call(waitNanos, untilGranted)), answers);
  }

  private Optional<Lease> handOut(Optional<? extends UndoableLease> outcome, Answers answers) {
    return outcome.map(grant -> CallersLease.watched(grant, answers.hearing(), timeline));
  }

  @Override
  public CompletableFuture<Lease> acquireAsync() {
    return leaseAsync(call(Patience.FOREVER, true), Optional::orElseThrow);
  }

  @Override
  public CompletableFuture<Optional<Lease>> tryAcquireAsync() {
    return tryAcquireAsync(Duration.ZERO);
  }

  @Override
  public CompletableFuture<Optional<Lease>> tryAcquireAsync(Duration wait) {
    return leaseAsync(call(Patience.nanos(wait), false), outcome -> outcome);
  }

  private <T> CompletableFuture<T> leaseAsync(
      Supplier<Pending<?>> call, Function<Optional<Lease>, T> shape) {
    Answers answers = answers();
    return answers.<UndoableLease, T>handOut(
        call, outcome -> shape.apply(handOut(outcome, answers)));
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T run(LockedTask<T, E> task)
      throws E, InterruptedException {
    return GuardedRun.run(acquire(), task);
  }

  @Override
  public <T, E extends Exception> Optional<T> tryRun(LockedTask<T, E> task) throws E {
    return runIfGranted(tryAcquire(), task);
  }

  @Override
  public <T, E extends Exception> Optional<T> tryRun(Duration wait, LockedTask<T, E> task)
      throws E, InterruptedException {
    return runIfGranted(tryAcquire(wait), task);
  }

  private static <T, E extends Exception> Optional<T> runIfGranted(
      Optional<Lease> lease, LockedTask<T, E> task) throws E {
    return lease.isEmpty() ? Optional.empty() : present(GuardedRun.run(lease.get(), task));
  }

  private static <T> Optional<T> present(@Nullable T value) {
    return Optional.of(
        Objects.requireNonNull(
            value, "the task ran and gave null, which would read as \"busy\": use tryExecute"));
  }

  @Override
  public <T> CompletableFuture<T> runAsync(Function<Lease, ? extends CompletionStage<T>> task) {
    return runAsync(call(Patience.FOREVER, true), task, Optional::orElseThrow);
  }

  @Override
  public <T> CompletableFuture<Optional<T>> tryRunAsync(
      Duration wait, Function<Lease, ? extends CompletionStage<T>> task) {
    return runAsync(
        call(Patience.nanos(wait), false),
        task,
        run ->
            run.map(ended -> ended.thenApply(EngineLock::present))
                .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty())));
  }

  @Override
  public CompletableFuture<Boolean> tryExecuteAsync(
      Duration wait, Function<Lease, ? extends CompletionStage<?>> action) {
    return this.<Boolean, Boolean>runAsync(
        call(Patience.nanos(wait), false),
        lease -> action.apply(lease).thenApply(done -> true),
        run -> run.orElseGet(() -> CompletableFuture.completedFuture(false)));
  }

  /** The shape turns the task's run, or nothing for "busy", into the call's result. */
  private <T, R> CompletableFuture<R> runAsync(
      Supplier<Pending<?>> call,
      Function<Lease, ? extends CompletionStage<T>> task,
      Function<Optional<CompletableFuture<T>>, CompletableFuture<R>> shape) {
    Answers answers = answers();
    return answers.<UndoableLease, R>async(
        call,
        (outcome, future) -> {
          if (future.isGivenUp()) {
            outcome.ifPresent(answers::undo);
            return;
          }
          Optional<Lease> lease = outcome.map(grant -> new CallersLease(grant, answers.hearing()));
          Futures.<R>whenDone(
              shape.apply(lease.map(held -> AsyncRun.start(timeline, held, task))),
              future::succeed,
              failure -> future.fail(Causes.unwrapped(failure)));
        });
  }

  @Override
  public DistributedLock holdAtLeast(Duration time) {
    TimedHolds.check(time, client.jobs().store());
    return on(terms.holdingAtLeast(time));
  }

  @Override
  public DistributedLock holdAtMost(Duration time) {
    return on(terms.holdingAtMost(time));
  }

  @Override
  public DistributedLock oncePer(Duration period) {
    return oncePer(period, timeline.wallClock(ZoneId.systemDefault()), null);
  }

  @Override
  public DistributedLock oncePer(Duration period, ZoneId zone) {
    return oncePer(period, timeline.wallClock(zone), zone);
  }

  /** Takes this host's clock, and the zone if the user chose one. */
  DistributedLock oncePer(Duration period, Clock clock, @Nullable ZoneId zone) {
    if (names.size() > 1) {
      throw new UnsupportedOperationException("a period is kept for one name, not for several");
    }
    EngineJob periodic = new EngineJob(client, terms.name(), Schedule.every(period), clock, terms);
    return new EngineLock(
        client, names, terms, Use.JOB, zone == null ? periodic : periodic.zone(zone));
  }

  private DistributedLock on(Terms changed) {
    return new EngineLock(client, names, changed, use, job);
  }

  @Override
  public Lock asJavaLock() {
    return new JavaLock(this, List.of(names, terms.sharing()), client.javaLockHolders());
  }

  @Override
  public String toString() {
    return "DistributedLock[" + Text.quoted(name()) + "]";
  }
}
