package dev.locksmith.spring.timetable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.JobRun;
import dev.locksmith.JobRun.Outcome;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.scheduling.support.SimpleTriggerContext;

class TimetableTest {
  private static final Scheduled ANNOTATION = AnnotationUtils.synthesizeAnnotation(Scheduled.class);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  /** A scheduler's loop, whose ticks come when the test says. */
  private static final class Loop {
    final CronTicks ticks;
    final SimpleTriggerContext context;
    Instant now;
    Instant due;

    Loop(String expression, String zone, Instant start) {
      var line = new CronLine(CronExpression.parse(expression), null);
      ticks = new CronTicks(new CronTimetable("Billing.bill", Map.of(ANNOTATION, line)), line);
      now = start;
      Clock clock = ((InstantSource) () -> now).withZone(ZoneId.of(zone));
      context = new SimpleTriggerContext(clock);
      due = ticks.nextExecution(context);
    }

    Optional<Firing> tickAt(Instant time) {
      now = time;
      Optional<Firing> firing = ticks.take();
      now = time.plusMillis(20);
      context.update(due, time, now);
      due = ticks.nextExecution(context);
      return firing;
    }

    String labelAt(String time) {
      return tickAt(october(time)).map(firing -> firing.period().label()).orElse("none");
    }
  }

  private static Instant october(String time) {
    return Instant.parse("2027-10-" + time + "Z");
  }

  private static Loop hourly() {
    return new Loop("0 0 * * * *", "UTC", october("30T12:30:00"));
  }

  @Test
  void anEarlyTickIsRepeatedAndALateOneNamesTheLatestFiring() {
    Loop loop = hourly();
    assertThat(loop.labelAt("30T12:59:59.990")).isEqualTo("none");
    assertThat(loop.due).isEqualTo(october("30T13:00:00"));
    assertThat(loop.labelAt("30T13:00:00.010")).isEqualTo("2027-10-30T13:00:00Z");
    assertThat(loop.labelAt("30T17:50:00")).isEqualTo("2027-10-30T17:00:00Z");
  }

  @Test
  void aClockThatWasAYearAheadFiresAgainOnceItIsSetBack() {
    Loop loop = new Loop("* * * * * *", "UTC", october("30T12:30:00"));
    assertThat(loop.tickAt(Instant.parse("2028-10-30T12:30:01Z"))).isPresent();
    assertThat(loop.labelAt("30T12:30:02.500")).isEqualTo("none");
    assertThat(loop.due).isEqualTo(october("30T12:30:03"));
    assertThat(loop.labelAt("30T12:30:03")).isEqualTo("2027-10-30T12:30:03Z");
  }

  @Test
  void aCronJobIsOverdueFiveMinutesAfterItsNextTime() {
    Firing firing = hourly().tickAt(october("30T13:00:00")).orElseThrow();
    assertThat(firing.overdueAt()).isEqualTo(october("30T14:05:00"));
    assertThat(firing.markerHold(firing.period())).hasHours(2);
  }

  @Test
  void eachTimeOfDayFiresOnceADayThroughEveryZonesClockChanges() {
    for (String zone : ZoneId.getAvailableZoneIds()) {
      Instant time = Instant.parse("2027-01-01T00:00:00Z");
      for (int changes = 0; changes < 2; changes++) {
        ZoneOffsetTransition change = ZoneId.of(zone).getRules().nextTransition(time);
        if (change != null) {
          assertOnceADay(zone, change);
          time = change.getInstant();
        }
      }
    }
  }

  private static void assertOnceADay(String zone, ZoneOffsetTransition change) {
    var affected = change.isGap() ? change.getDateTimeBefore() : change.getDateTimeAfter();
    LocalDate first = affected.toLocalDate().minusDays(1);
    Loop loop =
        new Loop(
            "0 %d %d * * *".formatted(affected.getMinute() + 10, affected.getHour()),
            zone,
            first.atStartOfDay(ZoneId.of(zone)).toInstant());
    List<Instant> starts = new ArrayList<>();
    for (int day = 0; day < 3; day++) {
      starts.add(loop.tickAt(loop.due).orElseThrow().period().start());
    }
    assertThat(Stream.of(1, 2).map(i -> Duration.between(starts.get(i - 1), starts.get(i))))
        .as("%s at %s", zone, change)
        .allMatch(gap -> gap.toHours() >= 22 && gap.toHours() <= 26);
  }

  @Test
  void jitterAtAPeriodsEdgeLosesNoFiringAndABurstUsesNoneUp() {
    IntervalTimetable rate = new IntervalTimetable("Billing.bill", MINUTE, false);
    assertThat(
            Stream.of("12:00:00.001", "12:00:59.999", "12:02:00.001", "12:02:40")
                .map(time -> rate.firingAt(october("30T" + time)).period().label()))
        .containsExactly(
            "2027-10-30T12:00:00Z",
            "2027-10-30T12:01:00Z",
            "2027-10-30T12:02:00Z",
            "2027-10-30T12:02:00Z");
  }

  private static List<JobRun> run(String start, Optional<String> end) {
    return List.of(
        new JobRun(
            "earlier",
            1,
            "host",
            1,
            october(start),
            end.map(TimetableTest::october),
            end.isEmpty() ? Outcome.RUNNING : Outcome.SUCCEEDED,
            OptionalInt.empty(),
            Optional.empty()));
  }

  private static Optional<Instant> overdueAt(boolean isDelay, List<JobRun> history) {
    IntervalTimetable interval = new IntervalTimetable("Billing.bill", MINUTE, isDelay);
    return interval
        .inLightOf(history, interval.firingAt(october("30T12:00:10")))
        .map(Firing::overdueAt);
  }

  @Test
  void aFixedRateOwesARunOnceTheLastHasOutlastedIt() {
    assertThat(overdueAt(false, run("30T11:59:50", Optional.empty()))).isEmpty();
    assertThat(overdueAt(false, run("30T11:59:00", Optional.empty())))
        .contains(october("30T12:07:10"));
  }

  @Test
  void aFixedDelayOwesNoRunDuringOneAndAllowsForTheLongest() {
    assertThat(overdueAt(true, run("30T09:00:00", Optional.empty()))).isEmpty();
    assertThat(overdueAt(true, run("30T09:00:00", Optional.of("30T10:00:00"))))
        .contains(october("30T13:07:10"));
  }
}
