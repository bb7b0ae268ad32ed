package dev.locksmith.spi;

import java.util.concurrent.TimeUnit;

/**
 * A reading of this host's two clocks. The monotonic one stops while the host is suspended, and the
 * wall clock is what reveals that.
 *
 * @param nanos the value of {@link System#nanoTime}
 * @param wallMillis the value of {@link System#currentTimeMillis}
 */
public record Moment(long nanos, long wallMillis) {
  /** Reads both clocks. */
  public static Moment now() {
    return new Moment(System.nanoTime(), System.currentTimeMillis());
  }

  /** Returns the nanoseconds since an earlier moment, by whichever clock says more. */
  public long mostNanosSince(Moment earlier) {
    return Math.max(
        nanos - earlier.nanos, TimeUnit.MILLISECONDS.toNanos(wallMillis - earlier.wallMillis));
  }
}
