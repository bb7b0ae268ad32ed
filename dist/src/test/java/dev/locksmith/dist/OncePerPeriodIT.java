package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** {@code run --once-per}. */
@Execution(ExecutionMode.CONCURRENT)
class OncePerPeriodIT {
  /** So long that no period ends during a test. */
  private static final String ONCE = "--once-per 1000d job";

  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void failedJobKeepsItsPeriodUntilItIsEvicted() {
    box.run(box.fileUri(), ONCE, "exit 1").exitsQuietly(1);
    box.run(box.fileUri(), "--wait forever " + ONCE, "true").exitsQuietly(75);

    box.start("locksmithctl", "evict", "job", "-b", box.fileUri()).exitsQuietly(0);

    box.run(box.fileUri(), ONCE, "true").exitsQuietly(0);
  }

  @Test
  void jobThatCannotStartGivesItsPeriodBack() {
    box.sh("locksmithctl run -b \"$1\" " + ONCE + " -- ./missing", box.fileUri())
        .fails(127, "missing");

    box.run(box.fileUri(), ONCE, "true").exitsQuietly(0);
  }

  @Test
  void daysFollowTheHostsDateUnlessAZoneIsGiven() {
    // These zones are 26 hours apart, so their dates always differ.
    String script =
        """
        for TZ in Pacific/Kiritimati Etc/GMT+12; do
          export TZ
          locksmithctl run -b "$1" --once-per 1d local -- echo local
          locksmithctl run -b "$1" --once-per 1d --zone "$2" zoned -- echo zoned
        done
        """;
    String whereItIsNoon = "%+03d:00".formatted(12 - LocalTime.now(ZoneOffset.UTC).getHour());

    String out = box.sh(script, box.fileUri(), whereItIsNoon).exitsQuietly(75);

    assertThat(out.lines()).containsExactly("local", "zoned", "local");
  }
}
