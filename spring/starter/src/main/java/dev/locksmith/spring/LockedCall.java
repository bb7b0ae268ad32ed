package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.spi.Daemons;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One thread's use of one lock, from its wait to its release. Nested calls for the same name share
 * it, and the release comes when they and the futures that they returned have all ended.
 */
final class LockedCall {
  /** A release waits for the store, which the thread that completes a future must not. */
  private static final Executor RELEASER = task -> Daemons.start("release", task);

  final String name;
  final Duration holdAtLeast;
  final Thread thread = Thread.currentThread();
  private final RunningCalls calls;

  private @Nullable Lease lease;
  private Runnable afterRelease = () -> {};
  private int depth;
  private int futures;
  private boolean interruptedByUs;

  LockedCall(RunningCalls calls, String name, Duration holdAtLeast) {
    this.calls = calls;
    this.name = name;
    this.holdAtLeast = holdAtLeast;
  }

  synchronized @Nullable Lease lease() {
    return lease;
  }

  synchronized void granted(Lease lease, Runnable afterRelease) {
    this.lease = lease;
    this.afterRelease = afterRelease;
    if (interruptedByUs) {
      throw RunningCalls.closing();
    }
    lease.onLost(this::interrupt);
  }

  synchronized void interrupt() {
    if (depth > 0) {
      interruptedByUs = true;
      thread.interrupt();
    }
  }

  synchronized void interruptIfWaiting() {
    if (lease == null) {
      interrupt();
    }
  }

  synchronized void enter() {
    depth++;
  }

  /** Ends an {@link #enter}. The last throws if the lease was lost. */
  void leave() {
    boolean last;
    synchronized (this) {
      if (--depth > 0) {
        return;
      }
      if (interruptedByUs) {
        // It was meant for the method, not for whatever this thread does next.
        Thread.interrupted();
      }
      last = futures == 0;
    }
    calls.left(this);
    if (last) {
      release();
    }
  }

  /** Returns the stage's outcome after the release. Cancelling that frees nothing early. */
  CompletableFuture<?> keepUntil(CompletionStage<?> stage) {
    synchronized (this) {
      futures++;
    }
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    var unused =
        stage.whenCompleteAsync(
            (value, failure) -> {
              try {
                futureEnded();
              } catch (RuntimeException lost) {
                Optional.ofNullable(failure).ifPresent(lost::addSuppressed);
                result.completeExceptionally(lost);
              }
              if (failure == null) {
                result.complete(value);
              } else {
                result.completeExceptionally(failure);
              }
            },
            RELEASER);
    return result;
  }

  private void futureEnded() {
    synchronized (this) {
      if (--futures > 0 || depth > 0) {
        return;
      }
    }
    release();
  }

  private void release() {
    try {
      Optional.ofNullable(lease()).ifPresent(Lease::close);
    } finally {
      calls.ended(this);
      afterRelease.run();
    }
  }
}
