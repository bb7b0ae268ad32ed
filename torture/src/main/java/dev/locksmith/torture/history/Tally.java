package dev.locksmith.torture.history;

import dev.locksmith.torture.history.Event.Kind;
import java.util.List;

/**
 * How much a run has done.
 *
 * @param faults how many were struck
 * @param grants how many leases were handed out
 * @param periods how many periods of jobs had a run
 */
public record Tally(long faults, long grants, long periods) {
  /** Counts in these events. */
  public static Tally of(List<Event> events) {
    return new Tally(
        events.stream().filter(event -> event.kind() == Kind.STRUCK).count(),
        events.stream().filter(event -> event.kind() == Kind.GRANTED).count(),
        events.stream()
            .filter(event -> event.kind() == Kind.STARTED)
            .map(JobCheck::periodOf)
            .distinct()
            .count());
  }

  /** Says whether there was too little work between the faults to prove anything. */
  public boolean isVacuous() {
    return grants <= 3 * faults || periods <= faults / 8;
  }
}
