package dev.locksmith.spring.rows;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long a locked method takes a row for.
 *
 * @param lasts how long it stands without an extension
 * @param holdAtLeast the method's own timed hold
 * @param linger how long it keeps an old instance from running the same firing late
 */
record RowTerms(
    String name, boolean extensible, Duration lasts, Duration holdAtLeast, Duration linger) {
  Duration atLeast() {
    return Collections.max(List.of(holdAtLeast, linger));
  }

  Duration atMost() {
    return Collections.max(List.of(lasts, atLeast()));
  }
}
