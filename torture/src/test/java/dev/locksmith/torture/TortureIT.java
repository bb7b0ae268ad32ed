package dev.locksmith.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.torture.rig.TortureRun;
import dev.locksmith.torture.rig.TorturedStore;
import org.junit.jupiter.api.Test;

/** Short runs on real processes. {@code scripts/torture} makes long ones, on every store. */
class TortureIT {
  @Test
  void ourServerKeepsItsPromises() throws Exception {
    assertPassed(TortureRun.withFaults(TorturedStore.LOCKSMITH, 24, 1));
  }

  @Test
  void killingTheLeaderCostsNoLease() throws Exception {
    assertPassed(TortureRun.withLeaderKills(2, 1));
  }

  @Test
  void filesKeepTheirPromises() throws Exception {
    assertPassed(TortureRun.withFaults(TorturedStore.FILES, 4, 1));
  }

  private static void assertPassed(TortureRun run) {
    System.out.println(run.report());
    assertThat(run.passed()).as(run.report()).isTrue();
  }
}
