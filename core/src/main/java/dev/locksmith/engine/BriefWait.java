package dev.locksmith.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets a caller stay awake for an answer that is microseconds away, since parking and waking a
 * thread costs as much as a round trip to a store on the same host. One caller does so at a time,
 * and only while it pays: each wait that runs out is followed by twice as many that are skipped.
 */
final class BriefWait {
  private static final long MOST_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
  private static final int MOST_SKIPS = 1024;

  private final AtomicBoolean taken = new AtomicBoolean();

  // Guarded by `taken`.
  private int skipsLeft;
  private int skipsAfterMiss;

  /** Returns when the future is done, or when the caller had better park. */
  @SuppressWarnings("ThreadPriorityCheck") // Yielding lets the thread that answers have this core.
  void on(CompletableFuture<?> future) {
    if (future.isDone() || taken.get() || !taken.compareAndSet(false, true)) {
      return;
    }
    if (skipsLeft > 0) {
      skipsLeft--;
    } else {
      long start = System.nanoTime();
      boolean inTime = true;
      while (inTime && !future.isDone()) {
        Thread.yield();
        inTime = System.nanoTime() - start < MOST_NANOS;
      }
      skipsLeft = inTime ? 0 : skipsAfterMiss;
      skipsAfterMiss = inTime ? 0 : Math.min(2 * skipsAfterMiss + 1, MOST_SKIPS);
    }
    taken.set(false);
  }
}
