package dev.locksmith.spring.timetable;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * Names the firings of a scheduled method by this host's clock, which also decides when they fire.
 * Hosts thus agree on the names without comparing clocks. Hosts of different releases must agree
 * too, so the form of a label is fixed.
 */
public sealed interface Timetable permits CronTimetable, IntervalTimetable {
  /** Names the method in its markers, as in {@code Billing.bill}. */
  static String taskOf(Method method) {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  static Set<Scheduled> annotations(Method method) {
    return AnnotatedElementUtils.getMergedRepeatableAnnotations(
        method, Scheduled.class, Schedules.class);
  }

  /** Says whether the method has a schedule that repeats, even if a property turns that off. */
  static boolean repeats(Method method) {
    return annotations(method).stream()
        .anyMatch(
            each ->
                each.fixedRate() >= 0
                    || each.fixedDelay() >= 0
                    || !(each.cron() + each.fixedRateString() + each.fixedDelayString()).isEmpty());
  }

  /** Reads {@code @Scheduled} as Spring does. The result is empty unless something repeats. */
  static Optional<Timetable> of(Method method, ConfigurableBeanFactory beans) {
    EmbeddedValueResolver values = new EmbeddedValueResolver(beans);
    Function<String, String> resolve =
        text -> Objects.requireNonNullElse(values.resolveStringValue(text), "");
    String task = taskOf(method);
    Map<Scheduled, CronLine> lines = new LinkedHashMap<>();
    List<Timetable> intervals = new ArrayList<>();
    for (Scheduled scheduled : annotations(method)) {
      String cron = resolve.apply(scheduled.cron());
      if (!cron.isEmpty() && !cron.equals(Scheduled.CRON_DISABLED)) {
        String zone = resolve.apply(scheduled.zone());
        lines.put(
            scheduled,
            new CronLine(
                CronExpression.parse(cron),
                zone.isBlank() ? null : StringUtils.parseTimeZoneString(zone).toZoneId()));
      }
      lengths(scheduled, scheduled.fixedRate(), resolve.apply(scheduled.fixedRateString()))
          .forEach(rate -> intervals.add(new IntervalTimetable(task, rate, false)));
      lengths(scheduled, scheduled.fixedDelay(), resolve.apply(scheduled.fixedDelayString()))
          .forEach(delay -> intervals.add(new IntervalTimetable(task, delay, true)));
    }
    if (intervals.isEmpty()) {
      return lines.isEmpty() ? Optional.empty() : Optional.of(new CronTimetable(task, lines));
    }
    Assert.isTrue(
        intervals.size() == 1 && lines.isEmpty(),
        "a fixed rate or delay must be its only schedule, or its firings cannot be told apart");
    return Optional.of(intervals.get(0));
  }

  private static Stream<Duration> lengths(Scheduled scheduled, long count, String text) {
    var unit = DurationFormat.Unit.fromChronoUnit(scheduled.timeUnit().toChronoUnit());
    return Stream.concat(
        Stream.ofNullable(count < 0 ? null : Duration.of(count, unit.asChronoUnit())),
        Stream.ofNullable(
            text.isEmpty() ? null : DurationFormatterUtils.detectAndParse(text, unit)));
  }
}
