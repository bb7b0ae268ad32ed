package dev.locksmith.spi;

import java.time.Duration;

/**
 * What the user asked of a connection.
 *
 * @param ttl how long a grant or a renewal must last, at least
 * @param owner the label to store with each grant
 */
public record StoreSettings(Duration ttl, String owner) {
  /** The connect, socket and statement timeout to give a driver, so that every step ends. */
  public static final Duration STEP_TIMEOUT = Duration.ofSeconds(5);

  /** Returns how long a store that restarted without its data must grant nothing. */
  public Duration restartQuarantine() {
    Duration least = Duration.ofSeconds(10);
    return ttl.compareTo(least) > 0 ? ttl : least;
  }
}
