package dev.locksmith.spring;

import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;

/**
 * Names the firings of a scheduled method by this host's clock, which also decides when they fire.
 * Hosts thus agree on the names without comparing clocks. Hosts of different releases must agree
 * too, so the form of a label is fixed.
 */
interface Schedule {
  /**
   * One firing.
   *
   * @param gap the time to the next
   */
  record Firing(String label, Duration gap) {}

  /** Returns the firing for which the scheduler calls at this time. */
  Firing firingAt(Instant now);

  static Set<Scheduled> annotations(Method method) {
    return AnnotatedElementUtils.getMergedRepeatableAnnotations(
        method, Scheduled.class, Schedules.class);
  }

  /** Reads {@code @Scheduled} as Spring does. The result is empty unless something repeats. */
  static Optional<Schedule> of(Method method, ConfigurableBeanFactory beans) {
    EmbeddedValueResolver values = new EmbeddedValueResolver(beans);
    Function<String, String> resolve =
        text -> Objects.requireNonNullElse(values.resolveStringValue(text), "");
    List<CronSchedule.Line> lines = new ArrayList<>();
    List<Duration> periods = new ArrayList<>();
    for (Scheduled scheduled : annotations(method)) {
      String cron = resolve.apply(scheduled.cron());
      if (!cron.isEmpty() && !cron.equals(Scheduled.CRON_DISABLED)) {
        String zone = resolve.apply(scheduled.zone());
        lines.add(
            new CronSchedule.Line(
                CronExpression.parse(cron),
                zone.isEmpty()
                    ? ZoneId.systemDefault()
                    : StringUtils.parseTimeZoneString(zone).toZoneId()));
      }
      var unit = DurationFormat.Unit.fromChronoUnit(scheduled.timeUnit().toChronoUnit());
      Stream.of(scheduled.fixedRate(), scheduled.fixedDelay())
          .filter(count -> count >= 0)
          .forEach(count -> periods.add(Duration.of(count, unit.asChronoUnit())));
      Stream.of(scheduled.fixedRateString(), scheduled.fixedDelayString())
          .map(resolve)
          .filter(text -> !text.isEmpty())
          .forEach(text -> periods.add(DurationFormatterUtils.detectAndParse(text, unit)));
    }
    if (periods.isEmpty()) {
      return lines.isEmpty()
          ? Optional.empty()
          : Optional.of(new CronSchedule(lines, Instant.now()));
    }
    LockedMethod.require(
        periods.size() == 1 && lines.isEmpty(),
        "a fixed rate or delay must be its only schedule, or its firings cannot be told apart");
    return Optional.of(new PeriodSchedule(periods.get(0)));
  }
}
