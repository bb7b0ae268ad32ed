package dev.locksmith.engine;

import java.util.concurrent.ThreadLocalRandom;

/** Pauses between attempts, with jitter so that rivals fall out of step. */
final class Backoff {
  private static final long FIRST_NANOS = 4_000_000;
  private static final long LONGEST_NANOS = 250_000_000;

  private Backoff() {}

  static long pauseNanos(int earlierPauses) {
    return jittered(Math.min(LONGEST_NANOS, FIRST_NANOS << Math.min(earlierPauses, 10)));
  }

  /** Returns between half of the time and all of it. */
  static long jittered(long nanos) {
    return nanos - ThreadLocalRandom.current().nextLong(nanos / 2 + 1);
  }
}
