package dev.locksmith.torture.history;

import dev.locksmith.LockInfo.Mode;
import dev.locksmith.torture.history.Event.Kind;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The events of one call, in order.
 *
 * @param events at least one
 * @param cutOffAt when its process was killed, or else the history ends
 */
record LoggedCall(List<Event> events, long cutOffAt) {
  private static final List<Kind> LAST_WORDS =
      List.of(Kind.RELEASED, Kind.LOST, Kind.BUSY, Kind.FAILED, Kind.EVICTED, Kind.ANSWERED);

  String id() {
    return opening().call();
  }

  /** Names the {@code Locks} that made the call. */
  String client() {
    return id().substring(0, id().lastIndexOf('.'));
  }

  Event opening() {
    return events.get(0);
  }

  long beganAt() {
    return opening().time();
  }

  long endedAt() {
    Event last = events.get(events.size() - 1);
    return LAST_WORDS.contains(last.kind()) ? last.time() : cutOffAt;
  }

  List<Event> all(Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).toList();
  }

  boolean has(Kind kind) {
    return !all(kind).isEmpty();
  }

  Event first(Kind kind) {
    return all(kind).get(0);
  }

  Mode mode() {
    return Mode.valueOf(opening().word(0));
  }

  List<String> names() {
    return List.of(opening().word(1).split(",", -1));
  }

  long holdNanos() {
    return TimeUnit.MILLISECONDS.toNanos(opening().number(2));
  }

  boolean triesOnce() {
    return opening().number(3) == 0;
  }

  /** Says whether the two count against each other, if they share a name. */
  boolean conflictsWith(LoggedCall other) {
    return mode() != Mode.SHARED || other.mode() != Mode.SHARED;
  }

  /** Returns how many conflicting holders fill the lock. */
  int capacity() {
    return mode() == Mode.PERMIT ? History.PERMITS : 1;
  }
}
