package dev.locksmith.spring.timetable;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/**
 * One cron expression of a method. Spring would fire a time of day twice when the clocks go back
 * over it, and not at all when they go forward. Here it comes once on both days.
 *
 * @param zone null for that of the scheduler
 */
public record CronLine(CronExpression expression, @Nullable ZoneId zone) {
  /**
   * One time that the expression names.
   *
   * @param local the time as named, even if the clocks skip it
   */
  record Due(Instant instant, LocalDateTime local, ZoneId zone) {}

  Optional<Due> after(Instant time, ZoneId schedulersZone) {
    ZoneId in = Objects.requireNonNullElse(zone, schedulersZone);
    if (!namesTimesOfDay()) {
      return Optional.ofNullable(expression.next(time.atZone(in)))
          .map(next -> new Due(next.toInstant(), next.toLocalDateTime(), in));
    }
    LocalDateTime local = expression.next(LocalDateTime.ofInstant(time, in));
    while (local != null && !firstReached(local, in).isAfter(time)) {
      local = expression.next(local);
    }
    return Optional.ofNullable(local).map(next -> new Due(firstReached(next, in), next, in));
  }

  /** A wildcard or a step in the minute or the hour means "every so often" instead. */
  private boolean namesTimesOfDay() {
    return expression.toString().matches("\\S+ +[^*/ ]+ +[^*/ ]+ .*");
  }

  private static Instant firstReached(LocalDateTime local, ZoneId zone) {
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    return change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
  }
}
