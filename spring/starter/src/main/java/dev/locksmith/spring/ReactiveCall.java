package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.spring.CurrentLease.Binding;
import dev.locksmith.spring.CurrentLease.Frame;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.spring.method.LockedMethod;
import dev.locksmith.spring.method.ReactiveShape;
import dev.locksmith.spring.threads.SideThreads;
import dev.locksmith.support.Causes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.core.ReactiveAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.ContextView;

/**
 * One subscription to a locked method's result. It takes the lock, then calls the method and
 * subscribes, and releases the lock before the subscriber hears of the end.
 *
 * <p>A cancellation stops nothing at once, so the release also waits for the work that can be seen:
 * whatever runs inside the subscribing call, and a coroutine. A {@link ReactiveCommit} keeps the
 * lock for a transaction.
 */
final class ReactiveCall {
  /** The locked methods that a subscriber is part of. */
  private record Enclosing(List<Frame> frames) {}

  private final LockedMethod locked;
  private final ReactiveShape shape;
  private final LockRequest request;
  private final ProxyMethodInvocation invocation;
  private final List<Frame> outer;
  private final ReactiveEntry entry;

  private final CompletableFuture<Boolean> stop = new CompletableFuture<>();
  private final CompletableFuture<Boolean> subscribed = new CompletableFuture<>();
  private final AtomicBoolean ending = new AtomicBoolean();
  private volatile Supplier<CompletableFuture<Boolean>> coroutineEnded = () -> subscribed;
  private volatile @Nullable MethodRun run;
  private volatile @Nullable Throwable fatal;
  private volatile boolean called;
  private volatile boolean completed;

  private ReactiveCall(
      Locking locking,
      LockedMethod locked,
      LockRequest request,
      ProxyMethodInvocation invocation,
      List<Frame> outer) {
    this.locked = locked;
    this.request = request;
    this.invocation = invocation;
    this.outer = outer;
    shape = Objects.requireNonNull(locked.reactive);
    entry = new ReactiveEntry(locking, locked, request, stop);
  }

  /** Returns what the method's caller gets, which does nothing until it is subscribed to. */
  static Object of(Locking locking, LockedMethod locked, ProxyMethodInvocation invocation) {
    List<MethodRun> kept = Locking.HAS_TRANSACTIONS ? CallersTransaction.keptRuns() : List.of();
    List<Frame> callers =
        CurrentLease.joined(kept.stream().map(Frame::of).toList(), CurrentLease.frames());
    Flux<Object> result;
    try {
      // The name may depend on the calling thread, as on its tenant.
      LockRequest request = locked.request(invocation.getThis(), invocation.getArguments());
      result =
          Flux.deferContextual(
              context -> {
                List<Frame> outer = CurrentLease.joined(callers, framesOf(context));
                return new ReactiveCall(locking, locked, request, invocation, outer).signals();
              });
    } catch (RuntimeException badName) {
      result = Flux.error(badName);
    }
    ReactiveShape shape = Objects.requireNonNull(locked.reactive);
    // Unlike next(), this holds the value back until the release.
    Publisher<Object> publisher = shape.many() ? result : result.singleOrEmpty();
    ReactiveAdapter adapter = shape.adapter();
    return adapter == null ? publisher : adapter.fromPublisher(publisher);
  }

  static List<Frame> framesOf(ContextView context) {
    return context
        .<Enclosing>getOrEmpty(Enclosing.class)
        .map(enclosing -> CurrentLease.joined(enclosing.frames(), List.of()))
        .orElse(List.of());
  }

  private Flux<Object> signals() {
    Mono<ReactiveEntry.Transaction> transaction =
        Locking.HAS_TRANSACTIONS ? ReactiveCommit.ofSubscriber() : Mono.empty();
    return transaction
        .singleOptional()
        .flatMapMany(
            callers ->
                Mono.<MethodRun>create(sink -> enter(callers.orElse(null), sink))
                    .flatMapMany(this::underLock))
        .onErrorResume(this::afterRelease)
        .concatWith(afterRelease(null))
        .doFinally(signal -> abandon());
  }

  private void enter(ReactiveEntry.@Nullable Transaction callers, MonoSink<MethodRun> sink) {
    CompletableFuture<Optional<MethodRun>> begun;
    try {
      begun = entry.begin(CurrentLease.lendersOf(outer), callers);
    } catch (RuntimeException refusal) {
      begun = CompletableFuture.failedFuture(refusal);
    }
    var unused =
        begun.whenCompleteAsync(
            (granted, failure) -> {
              try {
                if (failure != null) {
                  sink.error(Causes.unwrapped(failure));
                } else if (granted.isPresent()) {
                  run = granted.get();
                  sink.success(granted.get());
                } else if (locked.skips()) {
                  sink.success();
                } else {
                  sink.error(LockedMethod.taken(request));
                }
              } finally {
                subscribed.complete(true);
              }
            },
            SideThreads.POOL);
  }

  private Flux<Object> underLock(MethodRun granted) {
    List<Frame> frames = CurrentLease.joined(outer, List.of(Frame.of(granted)));
    return Flux.<Object>from(subscriber -> callAndSubscribe(granted, frames, subscriber))
        .doOnComplete(() -> completed = true)
        .takeUntilOther(Mono.fromFuture(stop, true))
        .concatWith(Mono.defer(() -> completed ? Mono.empty() : Mono.error(whyStopped(granted))))
        .contextWrite(
            context ->
                context
                    .put(Lease.class, granted.lease)
                    .put(Enclosing.class, new Enclosing(frames)));
  }

  private Throwable whyStopped(MethodRun granted) {
    try {
      granted.lease.checkHeld();
    } catch (LockException lost) {
      return lost;
    }
    return Objects.requireNonNullElseGet(fatal, RunningCalls::closing);
  }

  private void callAndSubscribe(
      MethodRun granted, List<Frame> frames, Subscriber<? super Object> subscriber) {
    try {
      call(granted, frames).subscribe(subscriber);
    } catch (RuntimeException | Error thrown) {
      // Reactor throws what it thinks fatal, and signals no end.
      fatal = thrown;
      stop.complete(true);
    }
  }

  private Publisher<Object> call(MethodRun granted, List<Frame> frames) {
    if (stop.isDone() || !granted.lease.isHeld()) {
      return Flux.error(whyStopped(granted));
    }
    called = true;
    try (Binding bound = CurrentLease.replace(frames)) {
      ProxyMethodInvocation fresh = (ProxyMethodInvocation) invocation.invocableClone();
      ReactiveAdapter adapter = shape.adapter();
      if (adapter == null) {
        inCoroutine(frames).follow(fresh);
        return Flux.from((Publisher<?>) Objects.requireNonNull(proceed(fresh)));
      }
      Object result = proceed(fresh);
      return adapter.toPublisher(
          shape.isKotlinFlow() && result != null ? inCoroutine(frames).following(result) : result);
    } catch (Throwable failure) {
      return Flux.error(failure);
    }
  }

  /** Aspects further in look for their invocation on the thread, which is not the caller's. */
  private static @Nullable Object proceed(ProxyMethodInvocation fresh) throws Throwable {
    return ExposeInvocationInterceptor.INSTANCE.invoke(fresh);
  }

  private CoroutineLease inCoroutine(List<Frame> frames) {
    CoroutineLease coroutine = new CoroutineLease(frames);
    coroutineEnded = coroutine::ended;
    return coroutine;
  }

  /** Ends as the method did, or with the loss. A sink can end without the subscriber's demand. */
  private Mono<Object> afterRelease(@Nullable Throwable failure) {
    return Mono.create(
        sink -> {
          var unused =
              end(failure)
                  .whenComplete(
                      (loss, thrown) -> {
                        Throwable error =
                            thrown == null ? loss.orElse(failure) : Causes.unwrapped(thrown);
                        if (error == null) {
                          sink.success();
                        } else {
                          sink.error(error);
                        }
                      });
        });
  }

  private void abandon() {
    stop.complete(true);
    var unused = end(null);
  }

  /** Gives what the subscriber must hear in place of the outcome. Later calls do nothing. */
  private CompletableFuture<Optional<Throwable>> end(@Nullable Throwable failure) {
    if (ending.getAndSet(true)) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    return subscribed
        .thenCompose(done -> coroutineEnded.get())
        .thenApplyAsync(done -> release(failure), SideThreads.POOL);
  }

  private Optional<Throwable> release(@Nullable Throwable failure) {
    MethodRun granted = run;
    if (granted == null) {
      return Optional.empty();
    }
    entry.stopListening();
    Lease own = entry.ownLease();
    if (!called && own != null && !locked.holdAtLeast.isZero()) {
      try {
        own.holdFor(Duration.ZERO);
      } catch (LockException e) {
        LogFactory.getLog(ReactiveCall.class).debug("The hold is cancelled in the background", e);
      }
    }
    return Optional.ofNullable(granted.end(failure));
  }
}
