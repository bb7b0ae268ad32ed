package dev.locksmith.engine;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a caller asks for: a name, its timed hold (or zero), and its cap and periods if any. */
record Terms(String name, Duration atLeast, @Nullable Duration atMost, @Nullable Periods periods) {
  Terms {
    if (atMost != null && (atMost.isNegative() || atMost.isZero())) {
      throw new IllegalArgumentException("the time to hold at most must be positive");
    }
    if (atMost != null && atLeast.compareTo(atMost) > 0) {
      throw new IllegalArgumentException(
          "the time to hold at least must not exceed the time to hold at most");
    }
  }
}
