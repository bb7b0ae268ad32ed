package dev.locksmith.engine.time;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Lets a caller yield for a moment before it parks. Where the store is near, most answers come in
 * that moment, and parking and waking would cost more than the rest of the call.
 *
 * <p>It rests while that does not pay: with a store that is further away, or on a busy host, where
 * a yield gives a whole time slice to other work. Its fields race, which only shifts a rest.
 */
final class Lookout {
  private static final long MOMENT = TimeUnit.MICROSECONDS.toNanos(100);
  private static final long TIME_SLICE = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long REST = TimeUnit.MILLISECONDS.toNanos(250);

  // An answer that comes in time earns one credit.
  private static final int MOST_CREDIT = 128;
  private static final int FIRST_CREDIT = 16;
  private static final int COST_OF_A_MISS = 1;
  private static final int COST_OF_A_TIME_SLICE = 16;

  private final LongSupplier nanoTime;
  private volatile int credit = FIRST_CREDIT;
  private volatile long restEndsAt;
  private volatile long lastSliceEndedAt;

  /** It starts at rest, since a JVM that is starting needs its cores for compiling. */
  Lookout(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    long now = nanoTime.getAsLong();
    restEndsAt = now + REST;
    lastSliceEndedAt = now;
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
  void watch(Future<?> answer) {
    long start = nanoTime.getAsLong();
    if (answer.isDone() || start - restEndsAt < 0) {
      return;
    }
    long now = start;
    while (!answer.isDone() && now - start < MOMENT) {
      Thread.yield();
      now = nanoTime.getAsLong();
    }
    if (now - start < TIME_SLICE) {
      addCredit(answer.isDone() ? 1 : -COST_OF_A_MISS, now);
    } else if (start - lastSliceEndedAt > 0) {
      // One pause of the JVM holds up every caller, and counts once.
      lastSliceEndedAt = now;
      addCredit(-COST_OF_A_TIME_SLICE, now);
    }
  }

  private void addCredit(int change, long now) {
    int next = credit + change;
    if (next < 0) {
      restEndsAt = now + REST;
      credit = FIRST_CREDIT;
    } else if (next <= MOST_CREDIT) {
      credit = next;
    }
  }
}
