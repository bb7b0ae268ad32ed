package dev.locksmith;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testservers.Installed;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each host is a process with a clock and a zone of its own, firing its cron job. */
class SkewedHostsTest {
  @TempDir Path folder;

  @Test
  void hostsMinutesApartRunEachPeriodOnce() throws Exception {
    assertThat(runs("PT5M", "2027-01-10T12:00:01Z", "UTC")).isTrue();
    assertThat(runs("PT5M", "2027-01-10T12:05:01Z", "UTC")).isTrue();
    assertThat(runs("PT5M", "2027-01-10T12:03:00Z", "Asia/Kathmandu")).isFalse();
  }

  @Test
  void aNightlyJobRunsOnceOnBothDaylightSavingDaysAndInEveryZone() throws Exception {
    assertThat(runs("P1D", "2027-03-14T00:30:00-05:00", "America/New_York")).isTrue();
    assertThat(runs("P1D", "2027-03-15T00:30:00-04:00", "America/New_York")).isTrue();
    assertThat(runs("P1D", "2027-03-15T00:30:00+09:00", "Asia/Tokyo")).isFalse();
    assertThat(runs("P1D", "2027-11-07T01:30:00-04:00", "America/New_York")).isTrue();
    assertThat(runs("P1D", "2027-11-07T01:30:00-05:00", "America/New_York")).isFalse();
  }

  private boolean runs(String period, String time, String zone) throws Exception {
    Installed.require("datefudge");
    ProcessBuilder host = Jvms.of(Job.class, folder.toUri(), period);
    host.command().addAll(0, List.of("datefudge", "@" + ZonedDateTime.parse(time).toEpochSecond()));
    host.environment().put("TZ", zone);
    return Boolean.parseBoolean(Jvms.output(host.start()));
  }

  static final class Job {
    public static void main(String[] arguments) {
      try (Locks locks = Locks.connect(arguments[0])) {
        DistributedLock lock = locks.lock("job").oncePer(Duration.parse(arguments[1]));
        System.out.println(lock.tryRun(lease -> true).isPresent());
      }
    }

    private Job() {}
  }
}
