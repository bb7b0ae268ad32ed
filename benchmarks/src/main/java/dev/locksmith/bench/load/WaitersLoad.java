package dev.locksmith.bench.load;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One client queues a crowd behind a holder, and then each is granted the lock and releases it. The
 * time runs from the first request to the last release, and a cycle is one waiter's turn.
 */
final class WaitersLoad implements Load {
  private final String uri;
  private final Duration limit;
  private @Nullable DistributedLock lock;

  /** Those that have not been served within the limit are withdrawn, and do not count. */
  WaitersLoad(String uri, Duration limit) {
    this.uri = uri;
    this.limit = limit;
  }

  @Override
  public Sample run(Shape shape, Duration time) throws Exception {
    if (lock == null) {
      lock = OwnClients.connect(uri).lock(Worker.lockName("waiters"));
    }
    Histogram turns = Sample.histogram();
    long nanos = 0;
    do {
      nanos += serve(lock, shape.callers, turns);
    } while (nanos < time.toNanos());
    if (turns.getTotalCount() == 0) {
      throw new TimeoutException("no waiter was served within " + limit.toSeconds() + " s");
    }
    return Sample.of(List.of(turns), nanos);
  }

  /** Returns how long it took. */
  private long serve(DistributedLock lock, int waiters, Histogram turns)
      throws InterruptedException, ExecutionException {
    Deque<CompletableFuture<Lease>> queue = new ArrayDeque<>();
    long start;
    try (Lease holder = lock.acquire()) {
      start = System.nanoTime();
      while (queue.size() < waiters) {
        queue.add(lock.acquireAsync());
      }
    }
    long end = start + limit.toNanos();
    try {
      for (long before = start; !queue.isEmpty() && end - before > 0; queue.remove()) {
        queue.element().get(end - before, TimeUnit.NANOSECONDS).close();
        long after = System.nanoTime();
        turns.recordValue(after - before);
        before = after;
      }
    } catch (TimeoutException outOfTime) {
      // The report tells how many were served.
    }
    long nanos = System.nanoTime() - start;
    queue.descendingIterator().forEachRemaining(WaitersLoad::withdraw);
    return nanos;
  }

  private static void withdraw(CompletableFuture<Lease> waiter) {
    if (!waiter.cancel(false)) {
      waiter.join().close();
    }
  }
}
