package dev.locksmith.spring;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/** Names a firing by the time for which it was due, however late the scheduler's call is. */
final class CronSchedule implements Schedule {
  /** The scheduler sleeps by another clock than the wall's, so it can call a little early. */
  private static final Duration EARLIEST = Duration.ofMinutes(1);

  /** A day that daylight saving shortens. */
  private static final Duration DAY = Duration.ofHours(23);

  record Line(CronExpression expression, ZoneId zone) {}

  private final List<Line> lines;
  private final Instant start;
  private @Nullable ZonedDateTime previous;

  CronSchedule(List<Line> lines, Instant start) {
    this.lines = lines;
    this.start = start;
  }

  @Override
  public synchronized Firing firingAt(Instant now) {
    ZonedDateTime latest = previous == null ? firstAfter(start) : previous;
    if (latest.toInstant().isAfter(now.plus(EARLIEST))) {
      // The clock was set back, and the same times will come again.
      latest = firstAfter(now.minus(EARLIEST));
    }
    ZonedDateTime next = after(latest);
    while (isDue(latest, next, now)) {
      latest = next;
      next = after(latest);
    }
    previous = latest;
    Duration gap = Duration.between(latest, next);
    // Hosts in different zones share "daily at three" by its local time, and "hourly" by its
    // instant.
    boolean daily = gap.compareTo(DAY) >= 0;
    return new Firing((daily ? latest.toLocalDateTime() : latest.toInstant()).toString(), gap);
  }

  private static boolean isDue(ZonedDateTime latest, ZonedDateTime firing, Instant now) {
    Duration early = Duration.between(now, firing);
    return early.compareTo(EARLIEST) <= 0
        && (early.isNegative()
            || early.compareTo(Duration.between(latest, firing).dividedBy(10)) <= 0);
  }

  private ZonedDateTime firstAfter(Instant time) {
    return after(time.atZone(lines.get(0).zone()));
  }

  private ZonedDateTime after(ZonedDateTime time) {
    return lines.stream()
        .flatMap(
            line ->
                Stream.ofNullable(line.expression().next(time.withZoneSameInstant(line.zone()))))
        .min(Comparator.comparing(ZonedDateTime::toInstant))
        .orElseThrow();
  }
}
