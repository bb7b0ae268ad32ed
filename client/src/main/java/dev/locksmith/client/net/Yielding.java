package dev.locksmith.client.net;

/**
 * Lets other callers add their requests to a write. On a busy host a yield gives a whole time slice
 * to other work instead, so it is mostly left out while yields are slow. Not thread-safe.
 */
final class Yielding {
  private static final long SLOW_NANOS = 400_000;

  /** Keeps one pause of the JVM from counting as a busy host. */
  private static final long MOST_COUNTED_NANOS = 4_000_000;

  private static final int YIELDS_IN_AVERAGE = 16;
  private static final int REST_PER_SLOW_YIELD = 100;

  private long averageNanos;
  private long restUntil = System.nanoTime();

  @SuppressWarnings("ThreadPriorityCheck") // Only the size of a batch depends on the yield.
  void letOthersRun() {
    long start = System.nanoTime();
    if (start - restUntil < 0) {
      return;
    }
    Thread.yield();
    long took = Math.min(System.nanoTime() - start, MOST_COUNTED_NANOS);
    averageNanos += (took - averageNanos) / YIELDS_IN_AVERAGE;
    if (averageNanos > SLOW_NANOS) {
      restUntil = start + averageNanos * REST_PER_SLOW_YIELD;
    }
  }
}
