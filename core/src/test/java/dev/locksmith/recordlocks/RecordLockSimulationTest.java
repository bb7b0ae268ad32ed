package dev.locksmith.recordlocks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.spi.StoreException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Dsim.seeds} sets how many seeds run, and {@code -Dsim.seed} the first. */
@Timeout(value = 1, unit = TimeUnit.HOURS) // For a run with many seeds.
class RecordLockSimulationTest {
  @Test
  void locksExcludeTokensRiseAndBusyIsTrueWhateverTheStoreDoes() {
    long first = Long.getLong("sim.seed", 0);
    long seeds = Long.getLong("sim.seeds", 3000);
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = first; seed < first + seeds; seed++) {
      try {
        RecordLockWorld world = new RecordLockWorld(seed);
        world.run();
        seen.merge("grants", world.grants, Integer::sum);
        seen.merge("busy answers", world.busyAnswers, Integer::sum);
        seen.merge("late writes that landed", world.records.lateWritesLanded, Integer::sum);
        seen.merge("conflicts with an own write", world.records.ownConflicts, Integer::sum);
        seen.merge("pruned records", world.records.deletions, Integer::sum);
      } catch (AssertionError | StoreException | RuntimeException e) {
        throw new AssertionError(
            "%s; replay with -Dsim.seed=%d -Dsim.seeds=1".formatted(e.getMessage(), seed), e);
      }
    }
    if (seeds >= 1000) {
      assertThat(seen).allSatisfy((what, count) -> assertThat(count).as(what).isGreaterThan(100));
    }
  }
}
