package dev.locksmith.spring;

import java.time.Duration;
import java.time.Instant;

/**
 * Names the firings of a fixed rate or delay. Instances start at different times, so they share
 * periods counted from 1970, and the first to fire in a period runs.
 */
final class PeriodSchedule implements Schedule {
  private final Duration period;
  private long previous = Long.MIN_VALUE;

  PeriodSchedule(Duration period) {
    LockedMethod.require(period.toMillis() > 0, "a fixed rate or delay must be at least 1 ms");
    this.period = period;
  }

  @Override
  public synchronized Firing firingAt(Instant now) {
    long millis = period.toMillis();
    long number = now.toEpochMilli() / millis;
    if (number == previous) {
      // Jitter at a period's edge puts two firings in one period, and none in the next.
      number = (now.toEpochMilli() + millis / 2) / millis;
    }
    previous = number;
    return new Firing(Instant.ofEpochMilli(number * millis).toString(), period);
  }
}
