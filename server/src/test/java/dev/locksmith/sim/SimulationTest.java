package dev.locksmith.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Set {@code sim.seeds} and {@code sim.first} for other seeds, and {@code sim.trace} to watch one.
 */
class SimulationTest {
  private static final long FIRST = Long.getLong("sim.first", 1);
  private static final long SEEDS = Long.getLong("sim.seeds", 3_000);

  @Test
  void everyPromiseHoldsThroughEverySchedule() {
    Set<Schedule> seen = EnumSet.noneOf(Schedule.class);
    for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
      Simulation run = Simulation.storm(seed);
      assertThat(run.checker.violation())
          .as("seed %d; replay it with -Dsim.first=%<d -Dsim.seeds=1 -Dsim.trace=true", seed)
          .isNull();
      seen.addAll(run.world.seen);
    }
    if (SEEDS >= 3_000) {
      assertThat(seen).containsAll(EnumSet.allOf(Schedule.class));
    }
  }

  @Test
  void aSeedReplaysExactly() {
    for (long seed = 1; seed <= 20; seed++) {
      assertThat(Simulation.storm(seed).world.fingerprint())
          .isEqualTo(Simulation.storm(seed).world.fingerprint());
    }
  }
}
