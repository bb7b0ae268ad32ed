package dev.locksmith;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleLabelsTest {
  private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

  /** Other releases on other hosts compute these too, so they must never change. */
  @ParameterizedTest
  @CsvSource({
    "P1D,   2027-03-14T03:30:00Z, UTC,              job@once:P1D:2027-03-14",
    "P1D,   2027-03-14T03:30:00Z, America/New_York, job@once:P1D:2027-03-13",
    "P1D,   2027-03-14T03:30:00Z, Asia/Tokyo,       job@once:P1D:2027-03-14",
    "P7D,   2027-03-14T03:30:00Z, UTC,              job@once:P7D:2027-03-11",
    "PT5M,  2027-03-14T03:34:59Z, Asia/Kathmandu,   job@once:PT5M:2027-03-14T03:30:00Z",
    "PT1H,  2027-03-14T03:40:00Z, UTC,              job@once:PT1H:2027-03-14T03:00:00Z",
    "PT1H,  2027-03-14T03:40:00Z, Asia/Kolkata,     job@once:PT1H:2027-03-14T03:30:00Z",
    "PT36H, 1970-01-02T13:00:00Z, UTC,              job@once:PT36H:1970-01-02T12:00:00Z",
  })
  void namesAPeriod(Duration length, Instant now, ZoneId zone, String claim) {
    assertThat(marker("job", Schedule.every(length), now, zone)).isEqualTo(claim);
    assertThat(DerivedNames.isPeriodMarkerOf("job", claim)).isTrue();
    assertThat(DerivedNames.isPeriodMarkerOf("jo", claim)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "2027-03-14, P1D, 1", "2027-03-14, PT6H, 4", "2027-03-14, PT1H, 23", "2027-03-14, PT15M, 92",
    "2027-11-07, P1D, 1", "2027-11-07, PT6H, 4", "2027-11-07, PT1H, 25", "2027-11-07, PT15M, 100",
  })
  void aDaylightSavingDayHasItsPeriodsOnceEach(LocalDate day, Duration length, int count) {
    List<String> claims = new ArrayList<>();
    Instant end = day.plusDays(1).atStartOfDay(NEW_YORK).toInstant();
    for (Instant now = day.atStartOfDay(NEW_YORK).toInstant();
        now.isBefore(end);
        now = now.plusSeconds(60)) {
      String claim = marker("job", Schedule.every(length), now, NEW_YORK);
      if (claims.isEmpty() || !claims.get(claims.size() - 1).equals(claim)) {
        claims.add(claim);
      }
    }
    assertThat(claims).hasSize(count).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "\u00e9", "\ud83d\udd12"})
  void longNamesKeepSeparateClaimsThatAreValidNames(String letter) {
    Schedule longestLabel = Schedule.every(Duration.parse("PT43799H59M59.999S"));
    for (String stem = ""; stem.getBytes(UTF_8).length < 254; stem += letter) {
      String claim =
          Text.checked("a claim", marker(stem + "a", longestLabel, Instant.now(), NEW_YORK));
      assertThat(DerivedNames.isPeriodMarkerOf(stem + "a", claim)).isTrue();
      assertThat(DerivedNames.isPeriodMarkerOf(stem + "b", claim)).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1,  0, 2027-03-14T12:00:00Z, 1w,  P1W:2027-03-08, 2027-03-15T04:00:00Z",
    "2,  0, 2027-03-14T12:00:00Z, 2w,  P2W:2027-03-01, 2027-03-15T04:00:00Z",
    "0,  1, 2027-03-01T04:59:00Z, 1mo, P1M:2027-02-01, 2027-03-01T05:00:00Z",
    "0,  1, 2027-03-01T05:00:00Z, 1mo, P1M:2027-03-01, 2027-04-01T04:00:00Z",
    "0,  3, 2027-06-30T12:00:00Z, 3mo, P3M:2027-04-01, 2027-07-01T04:00:00Z",
    "0, 12, 2027-06-30T12:00:00Z, 1y,  P1Y:2027-01-01, 2028-01-01T05:00:00Z",
  })
  void namesACalendarPeriod(
      int weeks, int months, Instant now, String text, String period, Instant end) {
    Schedule schedule = weeks > 0 ? Schedule.everyWeeks(weeks) : Schedule.everyMonths(months);
    assertThat(schedule.text()).isEqualTo(text);
    assertThat(marker("job", schedule, now, NEW_YORK)).isEqualTo("job@once:" + period);
    assertThat(DerivedNames.isPeriodMarkerOf("job", "job@once:" + period)).isTrue();
    assertThat(schedule.periodAt(now, NEW_YORK).end()).isEqualTo(end);
  }

  private static String marker(String job, Schedule schedule, Instant now, ZoneId zone) {
    Schedule.Period period = schedule.periodAt(now, zone);
    return DerivedNames.marker(job, job, period.series(), period.label());
  }
}
