package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.support.CronExpression;

class ScheduleTest {
  private static Schedule cron(String expression, String zone) {
    var line = new CronSchedule.Line(CronExpression.parse(expression), ZoneId.of(zone));
    return new CronSchedule(List.of(line), Instant.parse("2027-10-30T12:30:00Z"));
  }

  private static List<String> labels(Schedule schedule, String... times) {
    return Stream.of(times)
        .map(time -> schedule.firingAt(Instant.parse("2027-10-" + time + "Z")).label())
        .toList();
  }

  @Test
  void aCallThatIsEarlyOrLateNamesItsOwnFiring() {
    assertThat(labels(cron("0 0 * * * *", "UTC"), "30T12:59:59.990", "30T14:50:00", "30T17:59:58"))
        .containsExactly("2027-10-30T13:00:00Z", "2027-10-30T14:00:00Z", "2027-10-30T18:00:00Z");
  }

  @Test
  void anHourThatDaylightSavingRepeatsHasItsOwnFiring() {
    assertThat(labels(cron("0 0 * * * *", "Europe/Berlin"), "31T00:00:00", "31T01:00:00"))
        .doesNotHaveDuplicates();
  }

  @Test
  void hostsInDifferentZonesShareADailyFiring() {
    assertThat(labels(cron("0 0 9 * * *", "Asia/Tokyo"), "31T00:00:00"))
        .isEqualTo(labels(cron("0 0 9 * * *", "UTC"), "31T09:00:00"))
        .containsExactly("2027-10-31T09:00");
  }

  @Test
  void aClockThatIsSetBackNamesTheEarlierFiring() {
    assertThat(labels(cron("0 0 * * * *", "UTC"), "31T09:00:00", "30T15:00:00"))
        .endsWith("2027-10-30T15:00:00Z");
  }

  @Test
  void jitterAtAPeriodsEdgeLosesNoFiring() {
    assertThat(
            labels(
                new PeriodSchedule(Duration.ofMinutes(1)),
                "30T12:00:00.001",
                "30T12:00:59.999",
                "30T12:02:00.001"))
        .containsExactly("2027-10-30T12:00:00Z", "2027-10-30T12:01:00Z", "2027-10-30T12:02:00Z");
  }
}
