package dev.locksmith.torture.history;

import java.util.List;
import java.util.stream.Stream;

/**
 * One line of a history.
 *
 * @param time by {@link System#nanoTime}, which all processes of a host share
 * @param call whose event it is, as {@code PROCESS.CLIENT.NUMBER}, or {@link #RIG}
 * @param kind what happened
 * @param words the details that the kind names
 */
public record Event(long time, String call, Kind kind, List<String> words) {
  /** The call of the rig's own events. */
  public static final String RIG = "rig";

  /** What can happen. Each comment ends with the event's words. */
  public enum Kind {
    /** Begins a history: the parts of {@link Promises}. */
    PROMISED,
    /** A fault begins: its kind and target. */
    STRUCK,
    /** A server is about to lose its data. */
    FORGETTING,
    /** A server is about to lose its latest releases. */
    LOSING_RELEASES,
    /** A client process is gone: its name. */
    KILLED,
    /** All faults are repaired, and locks are granted again. */
    RECOVERED,
    /** A client has connected: its ttl in milliseconds. */
    CONNECTED,
    /** A process has no more calls under way, and stays connected. */
    RESTING,

    /** An acquire begins: mode, names, timed hold and wait in milliseconds. */
    ASKED,
    /** It has a lease: the token of each name. */
    GRANTED,
    /** The lease was held at this time. */
    HELD,
    /** The store has taken the release. */
    RELEASED,
    /** The lease was lost. */
    LOST,
    /** The acquire was told that the lock is taken. */
    BUSY,
    /** Any call ended without an answer: why. */
    FAILED,

    /** An eviction begins: the name. */
    EVICTING,
    /** It has returned. */
    EVICTED,

    /** A call of a job begins: job, period. */
    CALLED,
    /** It has returned: result, the period by then. */
    ANSWERED,
    /** An attempt begins, under the lease of the same call: job, period, number, retries. */
    STARTED,
    /** The attempt's work is done. */
    SUCCEEDED,
    /** Its success was reported while it still had the lock. */
    SETTLED,
    /** A reading of the jobs' histories begins. */
    AUDITING,
    /** It found a new or changed entry: job, period, number, outcome. */
    RECORDED,
    /** It has ended. */
    AUDITED,
    /** A lock stayed taken after all work had ended: its description. */
    LEFT_OVER,

    /** A read of the counter begins. */
    READING,
    /** It has returned: the count, and the call that wrote it. */
    READ,
    /** A compare-and-set of the counter begins: the new count. */
    WRITING,
    /** It returned true. */
    WON,
    /** It returned false. */
    BEATEN
  }

  /** Makes an event of this moment. */
  public static Event now(String call, Kind kind, Object... words) {
    return new Event(System.nanoTime(), call, kind, Stream.of(words).map(String::valueOf).toList());
  }

  /** Reads what {@link #toString} gave. */
  public static Event parse(String line) {
    List<String> parts = List.of(line.strip().split(" +", -1));
    return new Event(
        Long.parseLong(parts.get(0)),
        parts.get(1),
        Kind.valueOf(parts.get(2)),
        parts.subList(3, parts.size()));
  }

  /** Returns one of the words. */
  public String word(int index) {
    return words.get(index);
  }

  long number(int index) {
    return Long.parseLong(word(index));
  }

  @Override
  public String toString() {
    return time + " " + call + " " + kind + " " + String.join(" ", words).replaceAll("\\R", " ");
  }
}
