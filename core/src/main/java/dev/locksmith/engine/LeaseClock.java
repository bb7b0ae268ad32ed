package dev.locksmith.engine;

import dev.locksmith.spi.Moment;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When a lease is due for renewal and when it ends, on the holder's own clocks. Not thread-safe.
 */
final class LeaseClock {
  /** With 2% of the ttl: room for clocks to drift, and for the holder to hear of its loss. */
  private static final long FIXED_MARGIN = TimeUnit.MILLISECONDS.toNanos(10);

  private final long ttlNanos;
  private final long validNanos;
  private long capAt;
  private Moment since;

  /**
   * Starts the count.
   *
   * @param since when the request that started the store's ttl was sent
   */
  LeaseClock(long ttlNanos, Moment since, @Nullable Duration atMost, Moment now) {
    this.ttlNanos = ttlNanos;
    this.since = since;
    validNanos = ttlNanos - ttlNanos / 50 - FIXED_MARGIN;
    capAt = now.nanos() + (atMost == null ? Patience.FOREVER : Patience.nanos(atMost));
  }

  /** Answers may come out of order, so an older one changes nothing. */
  void renewed(Moment sent) {
    if (sent.nanos() - since.nanos() > 0) {
      since = sent;
    }
  }

  void capAfter(Duration atMost, Moment now) {
    capAt = now.nanos() + Patience.nanos(atMost);
  }

  long renewalDueAt() {
    return since.nanos() + ttlNanos / 3;
  }

  long deadline() {
    return isCapped() ? capAt : since.nanos() + validNanos;
  }

  boolean isCapped() {
    return capAt - since.nanos() <= validNanos;
  }

  boolean wallClockPassedDeadline(Moment now) {
    return now.mostNanosSince(since) >= validNanos;
  }
}
