package dev.locksmith.spring.timetable;

import dev.locksmith.Schedule.Period;
import dev.locksmith.spring.timetable.CronLine.Due;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.scheduling.annotation.Scheduled;

/** Names a firing by the time for which it was due, however late the scheduler's call is. */
public record CronTimetable(String task, Map<Scheduled, CronLine> lines) implements Timetable {
  /** A day that daylight saving shortens. */
  private static final Duration DAY = Duration.ofHours(23);

  /** Spring gives up on a next time that is years away. */
  private static final Duration UNKNOWN_GAP = Duration.ofDays(366);

  Firing firing(Due due, ZoneId schedulersZone) {
    Instant next =
        lines.values().stream()
            .flatMap(line -> line.after(due.instant(), schedulersZone).stream())
            .map(Due::instant)
            .min(Comparator.naturalOrder())
            .orElse(due.instant().plus(UNKNOWN_GAP));
    // Hosts in different zones share "daily at three" by its local time, and "hourly" by its
    // instant.
    boolean daily = Duration.between(due.instant(), next).compareTo(DAY) >= 0;
    String label = daily ? due.local().toString() : due.instant().toString();
    return new Firing(
        lines.values().stream()
            .map(line -> line.expression().toString())
            .collect(Collectors.joining("; ")),
        due.zone(),
        new Period(task, label, due.instant(), next),
        next.plus(Firing.GRACE));
  }
}
