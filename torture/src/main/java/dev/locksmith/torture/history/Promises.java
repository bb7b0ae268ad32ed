package dev.locksmith.torture.history;

import java.time.Duration;

/**
 * What docs/backends.md says of a store, as far as the checks depend on it.
 *
 * @param stretch how many times its length a lease or a timed hold may last
 * @param lateBy how much later still a coarse clock may end it
 * @param restartsLeases whether a failover or a restart begins their time again
 * @param keepsRecords whether jobs have a history
 */
public record Promises(int stretch, Duration lateBy, boolean restartsLeases, boolean keepsRecords) {
  /** Returns the event that begins a history. */
  public Event event() {
    return Event.now(
        Event.RIG, Event.Kind.PROMISED, stretch, lateBy.toMillis(), restartsLeases, keepsRecords);
  }

  static Promises of(Event event) {
    return new Promises(
        (int) event.number(0),
        Duration.ofMillis(event.number(1)),
        Boolean.parseBoolean(event.word(2)),
        Boolean.parseBoolean(event.word(3)));
  }
}
