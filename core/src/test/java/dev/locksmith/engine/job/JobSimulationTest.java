package dev.locksmith.engine.job;

import static dev.locksmith.engine.job.JobSimulation.PERIOD;
import static dev.locksmith.engine.job.JobWorld.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.JobListener.Trouble;
import dev.locksmith.JobResult;
import dev.locksmith.engine.job.FaultyLink.Fault;
import dev.locksmith.engine.job.FaultyLink.Kind;
import dev.locksmith.engine.job.SimulatedCaller.Work;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 1, unit = TimeUnit.HOURS) // For a run with many seeds.
class JobSimulationTest {
  private static final long TTL = 5 * SECOND;

  /** Read, lock, marker, enter as starting, read, hold, and enter as running. */
  private static final int STEPS_TO_START = 7;

  private final Logger log = Logger.getLogger("dev.locksmith");

  @BeforeEach
  void silence() {
    log.setLevel(Level.OFF);
  }

  @AfterEach
  void restore() {
    log.setLevel(null);
  }

  @Test
  void everyPeriodKeepsThePromise() {
    long first = Long.getLong("sim.seed", 0);
    long seeds = Long.getLong("sim.seeds", 2_000);
    Set<JobResult> results = EnumSet.noneOf(JobResult.class);
    for (long seed = first; seed < first + seeds; seed++) {
      JobSimulation simulation = JobSimulation.storm(seed);
      assertThat(simulation.checker.violations)
          .as("replay with -Dsim.seed=%d -Dsim.seeds=1 -Dsim.trace=true", seed)
          .isEmpty();
      simulation.callers.stream()
          .filter(caller -> caller.result != null)
          .forEach(caller -> results.add(caller.result));
    }
    if (seeds >= 300) {
      assertThat(results).containsExactly(JobResult.values());
    }
  }

  private static SimulatedCaller call(JobSimulation simulation, long at, Fault... faults) {
    return simulation.call(
        PERIOD + at,
        0,
        ZoneOffset.UTC,
        Duration.ZERO,
        List.of(faults),
        () -> new Work(SECOND, true));
  }

  @Test
  void aHealthyRunTakesFewSteps() {
    JobSimulation simulation = new JobSimulation(0, TTL);
    SimulatedCaller winner = call(simulation, 0);
    SimulatedCaller late = call(simulation, 10 * SECOND);
    simulation.finish();
    // Its report is a read and a write, and it releases the marker and the lock.
    assertThat(winner.link.steps).isEqualTo(STEPS_TO_START + 4);
    assertThat(late.link.steps).isEqualTo(1);
    assertThat(late.heard).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"CUT_BEFORE", "CUT_AFTER", "LATE", "PAUSE"})
  void aHostThatIsOutFor20SecondsAtAnyStepOfItsStartRunsTheJobOnce(Kind kind) {
    for (int step = 0; step < STEPS_TO_START; step++) {
      JobSimulation simulation = new JobSimulation(step, TTL);
      SimulatedCaller caller = call(simulation, 0, new Fault(step, kind, 20 * SECOND));
      assertThat(simulation.finish().checker.violations).isEmpty();
      assertThat(caller.result).as("step %d", step).isEqualTo(JobResult.RAN);
      assertThat(simulation.store.record().runs())
          .as("step %d", step)
          .extracting(StoredRun::stage)
          .containsExactly(StoredRun.Stage.SUCCEEDED);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CRASH_BEFORE", "CRASH_AFTER", "CUT_BEFORE", "CUT_AFTER"})
  void aHostThatIsGoneAtAnyStepOfItsStartLeavesTheJobToAnotherOrShowsAsDied(Kind kind) {
    List<JobResult> results = new ArrayList<>();
    for (int step = 0; step < STEPS_TO_START; step++) {
      JobSimulation simulation = new JobSimulation(step, TTL);
      call(simulation, 0, new Fault(step, kind, 20 * PERIOD));
      SimulatedCaller other = call(simulation, 2 * TTL);
      assertThat(simulation.finish().checker.violations).isEmpty();
      assertThat(other.heard.contains(Trouble.DIED)).isEqualTo(other.result == JobResult.DIED);
      results.add(other.result);
    }
    // Only once the last step has landed can nobody know whether the job began.
    boolean landed = kind == Kind.CRASH_AFTER || kind == Kind.CUT_AFTER;
    assertThat(results.remove(STEPS_TO_START - 1))
        .isEqualTo(landed ? JobResult.DIED : JobResult.RAN);
    assertThat(results).containsOnly(JobResult.RAN);
  }

  @Test
  void aRivalWaitsForAHostThatCrashesWhileItStarts() {
    for (int step = 3; step < STEPS_TO_START - 1; step++) {
      JobSimulation simulation = new JobSimulation(step, TTL);
      call(simulation, 0, new Fault(step, Kind.CRASH_AFTER, 0));
      SimulatedCaller rival = call(simulation, SECOND / 2);
      simulation.finish();
      assertThat(rival.result).as("step %d", step).isEqualTo(JobResult.RAN);
    }
  }

  @Test
  void aCallThatFreezesForLongerThanTheRecordRemembersDoesNotRunItsOldPeriodAgain() {
    JobSimulation simulation = new JobSimulation(0, TTL);
    call(simulation, 0, new Fault(0, Kind.PAUSE, 55 * PERIOD + 30 * SECOND));
    for (int period = 0; period <= 55; period++) {
      call(simulation, period * PERIOD + SECOND);
    }
    simulation.world.runUntil(58 * PERIOD);
    assertThat(simulation.checker.attempts).hasSize(56);
  }

  @Test
  void aHostThatWasTakenForDeadLeavesItsMarkerToTheAttemptThatFollowed() {
    JobSimulation simulation = new JobSimulation(0, TTL);
    simulation.retries = 1;
    call(simulation, 0, new Fault(STEPS_TO_START - 1, Kind.CUT_AFTER, 25 * SECOND));
    call(simulation, SECOND);
    simulation.world.at(PERIOD + 50 * SECOND, simulation::callFromAnOldHost);
    assertThat(simulation.finish().checker.violations).isEmpty();
    assertThat(simulation.checker.attempts).hasSize(1);
  }

  @Test
  void aSuccessIsReportedThroughAnOutageAndNotRepeated() {
    for (int step = STEPS_TO_START; step < STEPS_TO_START + 2; step++) {
      JobSimulation simulation = new JobSimulation(step, 60 * SECOND);
      simulation.retries = 1;
      call(simulation, 0, new Fault(step, Kind.CUT_BEFORE, 30 * SECOND));
      SimulatedCaller standby = call(simulation, SECOND / 2);
      assertThat(simulation.finish().checker.attempts).hasSize(1);
      assertThat(standby.result).isEqualTo(JobResult.ELSEWHERE);
    }
  }
}
