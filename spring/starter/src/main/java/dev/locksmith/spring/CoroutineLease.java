package dev.locksmith.spring;

import dev.locksmith.spring.CurrentLease.Binding;
import dev.locksmith.spring.CurrentLease.Frame;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Follows a locked coroutine from thread to thread, and makes its lease current there. It also
 * learns when the coroutine has ended, which after a cancellation can be much later.
 */
final class CoroutineLease extends AbstractCoroutineContextElement
    implements ThreadContextElement<Binding> {
  private static final CoroutineContext.Key<CoroutineLease> KEY = new CoroutineContext.Key<>() {};

  /** Spring starts the function in the context of its last argument, and never resumes that. */
  private record Starter(CoroutineContext context) implements Continuation<Object> {
    @Override
    public CoroutineContext getContext() {
      return context;
    }

    @Override
    public void resumeWith(Object result) {
      throw new IllegalStateException("a suspend function was called without Spring's bridge");
    }
  }

  private final List<Frame> frames;
  private final AtomicReference<@Nullable Job> first = new AtomicReference<>();

  CoroutineLease(List<Frame> frames) {
    super(KEY);
    this.frames = frames;
  }

  /** Follows the suspend function that the invocation is about to call. */
  void follow(ProxyMethodInvocation invocation) {
    @Nullable Object[] arguments = invocation.getArguments().clone();
    int last = arguments.length - 1;
    Continuation<?> caller = (Continuation<?>) Objects.requireNonNull(arguments[last]);
    arguments[last] = new Starter(caller.getContext().plus(this));
    invocation.setArguments(arguments);
  }

  /** Returns the flow, followed while it is collected. */
  Object following(Object flow) {
    return FlowKt.flowOn((Flow<?>) flow, this);
  }

  /** Completes when the coroutine and its children have ended, or at once if it has not started. */
  CompletableFuture<Boolean> ended() {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    Job job = first.get();
    if (job == null) {
      ended.complete(true);
    } else {
      var unused =
          job.invokeOnCompletion(
              failure -> {
                ended.complete(true);
                return Unit.INSTANCE;
              });
    }
    return ended;
  }

  @Override
  public Binding updateThreadContext(CoroutineContext context) {
    first.compareAndSet(null, context.get(Job.Key));
    return CurrentLease.replace(frames);
  }

  @Override
  public void restoreThreadContext(CoroutineContext context, Binding binding) {
    binding.close();
  }
}
