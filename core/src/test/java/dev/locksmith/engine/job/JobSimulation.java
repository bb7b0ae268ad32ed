package dev.locksmith.engine.job;

import static dev.locksmith.engine.job.JobWorld.MILLI;
import static dev.locksmith.engine.job.JobWorld.SECOND;

import dev.locksmith.Schedule;
import dev.locksmith.engine.job.FaultyLink.Fault;
import dev.locksmith.engine.job.FaultyLink.Kind;
import dev.locksmith.engine.job.SimulatedCaller.Work;
import dev.locksmith.spi.Attempt;
import dev.locksmith.support.DerivedNames;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Hosts whose crons fire one job for a few periods, on the production engine. Each call is a new
 * process, which may crash, freeze or be cut off at any of its steps.
 */
final class JobSimulation {
  static final String NAME = "job";
  static final long PERIOD = 60 * SECOND;
  static final Schedule SCHEDULE = Schedule.every(Duration.ofNanos(PERIOD));
  static final Duration RETRY_DELAY = Duration.ofSeconds(4);
  private static final int PERIODS = 3;

  final JobWorld world;
  final ModelStore store;
  final JobChecker checker = new JobChecker(this);
  final List<SimulatedCaller> callers = new ArrayList<>();
  int retries;
  boolean permits;

  private final Set<String> unlucky = new HashSet<>();

  JobSimulation(long seed, long ttl) {
    world = new JobWorld(seed);
    store = new ModelStore(world, ttl);
    store.onWrite = checker::written;
  }

  /** Returns the finished run, whose checker has any violations. */
  static JobSimulation storm(long seed) {
    JobSimulation simulation =
        new JobSimulation(seed, List.of(2, 5, 10).get((int) (seed % 3)) * SECOND);
    simulation.plan();
    return simulation.finish();
  }

  JobSimulation finish() {
    world.runUntil(world.now + 12 * PERIOD);
    checker.finish(callers);
    return this;
  }

  private void plan() {
    store.refusesRecords = world.chance(0.05);
    boolean hasOldHost = world.chance(0.2);
    boolean markersSuffice = store.refusesRecords || hasOldHost;
    retries = store.refusesRecords ? 0 : world.random.nextInt(3);
    permits = !hasOldHost && world.chance(0.15);
    if (!markersSuffice && world.chance(0.25)) {
      store.longestHold = Duration.ofSeconds(3);
    }
    double faultRate = List.of(0.0, 0.3, 0.8).get(world.random.nextInt(3));
    for (int host = world.random.nextInt(1, 4); host > 0; host--) {
      long skew = world.chance(0.5) ? 0 : world.random.nextLong(-10 * SECOND, 10 * SECOND);
      // A zone's offset moves the periods, here by less than the hosts' calls are late.
      ZoneId zone = ZoneOffset.ofTotalSeconds(markersSuffice ? 0 : world.random.nextInt(2));
      for (int period = 1; period <= PERIODS; period++) {
        if (world.chance(0.9)) {
          call(
              period * PERIOD
                  - skew
                  + world.between(MILLI, world.chance(0.8) ? 20 * MILLI : 50 * SECOND),
              skew,
              zone,
              world.chance(0.25)
                  ? Duration.ofNanos(world.between(SECOND, 100 * SECOND))
                  : Duration.ZERO,
              faults(faultRate),
              this::work);
        }
      }
    }
    for (int period = 1; period <= PERIODS; period++) {
      long at = period * PERIOD + world.between(MILLI, 50 * SECOND);
      if (hasOldHost) {
        world.at(at, this::callFromAnOldHost);
      } else if (world.chance(0.1)) {
        holdForAnotherUse(at - 10 * SECOND);
      }
    }
  }

  private List<Fault> faults(double rate) {
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < 3 && world.chance(rate)) {
      faults.add(
          new Fault(
              world.random.nextInt(world.chance(0.8) ? 14 : 40),
              List.of(Kind.values()).get(world.random.nextInt(Kind.values().length)),
              world.between(10 * MILLI, 70 * SECOND)));
    }
    return faults;
  }

  private Work work() {
    return new Work(
        world.chance(0.07) ? 2 * PERIOD : world.between(MILLI, 12 * SECOND), world.chance(0.6));
  }

  SimulatedCaller call(
      long at, long skew, ZoneId zone, Duration wait, List<Fault> faults, Supplier<Work> work) {
    SimulatedProcess process = new SimulatedProcess(world, "call" + callers.size(), skew);
    SimulatedCaller caller = new SimulatedCaller(this, process, faults, work);
    callers.add(caller);
    if (!faults.isEmpty()) {
      unlucky.add(process.name);
    }
    world.at(at, () -> caller.fire(zone, wait));
    return caller;
  }

  /** Does what a host that keeps no record does: the lock, then the marker, and no more. */
  void callFromAnOldHost() {
    Instant now = store.read().now();
    Schedule.Period period = SCHEDULE.periodAt(now, ZoneOffset.UTC);
    String marker = DerivedNames.marker(NAME, NAME, period.series(), period.label());
    Object claim = new Object();
    if (store.acquire(NAME, claim) instanceof Attempt.Granted) {
      if (store.acquire(marker, claim) instanceof Attempt.Granted) {
        store.hold(marker, claim, SCHEDULE.markerHold(period));
        store.release(marker, claim);
        checker.ranOnAnOldHost(period.label());
      }
      world.at(world.now + SECOND, () -> store.release(NAME, claim));
    }
  }

  private void holdForAnotherUse(long at) {
    Object claim = new Object();
    world.at(
        at,
        () -> {
          store.acquire(NAME, claim);
          store.hold(NAME, claim, Duration.ofNanos(world.between(SECOND, PERIOD)));
          store.release(NAME, claim);
        });
  }

  boolean hasHadFaults(String process) {
    return unlucky.contains(process);
  }

  String periodOf(SimulatedCaller caller) {
    Plan plan = store.record().plan();
    return SCHEDULE.periodAt(caller.firedAt, plan == null ? ZoneOffset.UTC : plan.zone()).label();
  }
}
