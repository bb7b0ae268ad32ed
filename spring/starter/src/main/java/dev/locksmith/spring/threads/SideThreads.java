package dev.locksmith.spring.threads;

import dev.locksmith.support.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Runs what may wait for a store, on behalf of threads that must not. */
public final class SideThreads {
  /** It has no queue, where a release could sit behind a task that waits for that very lock. */
  public static final Executor POOL =
      Executors.newCachedThreadPool(task -> Daemons.create("call", task));

  private SideThreads() {}

  /** Runs the task after the delay, unless the result has been completed with false. */
  public static CompletableFuture<Boolean> after(long nanos, Runnable task) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    var unused =
        due.completeOnTimeout(true, nanos, TimeUnit.NANOSECONDS)
            .thenAccept(
                wanted -> {
                  if (wanted) {
                    POOL.execute(task);
                  }
                });
    return due;
  }
}
