package dev.locksmith.spring.timetable;

import dev.locksmith.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;

/**
 * One firing, as the schedule of the call that it makes. The scheduler has already decided which
 * period it is, in its own zone.
 */
public record Firing(String text, ZoneId zone, Period period, Instant overdueAt)
    implements Schedule {
  /** How late a run may be before its job is overdue. */
  static final Duration GRACE = Duration.ofMinutes(5);

  /** Lets clocks differ by more than the gap of a very frequent schedule. */
  private static final Duration SHORTEST_MARKER = Duration.ofMinutes(1);

  @Override
  public Period periodAt(Instant time, ZoneId ofJob) {
    return period;
  }

  @Override
  public Instant overdueAfter(Period last, ZoneId ofJob) {
    return overdueAt;
  }

  @Override
  public Duration markerHold(Period marked) {
    return Collections.max(List.of(Schedule.super.markerHold(marked), SHORTEST_MARKER));
  }
}
