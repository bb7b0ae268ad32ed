package dev.locksmith.cli;

import dev.locksmith.DistributedLock;
import dev.locksmith.Locks;
import dev.locksmith.cli.job.ScheduledRun;
import dev.locksmith.cli.job.StrandedHold;
import dev.locksmith.cli.job.Wrapper;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Launcher;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.program.Syntax;
import dev.locksmith.cli.program.Syntax.Option;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;

/** {@code locksmithctl run}. */
final class RunCommand implements Callable<Integer> {
  private static final int HIGHEST_STATUS = 255;
  private static final Duration PLAIN_TTL = Duration.ofSeconds(10);
  private static final Duration SCHEDULED_TTL = Duration.ofSeconds(60);
  private static final String FOOTER =
      """

      A TIME is 500ms, 30s, 5m, 1h30m, 1d, ISO-8601, or bare seconds.
      The job sees LOCKSMITH_LOCK and LOCKSMITH_TOKEN. With --once-per or --cron it
      also sees LOCKSMITH_PERIOD and LOCKSMITH_ATTEMPT, and its runs are recorded:
      see locksmithctl jobs.

      The exit status is the job's own, or:
        64   Bad usage.
        69   The backend cannot be used.
        75   The lock is busy, or this period's run is taken.
        76   The lock was lost, or --hold-at-most ran out, and the job was stopped.
             Or this period's last attempt died on another host.
        126  The command cannot be run.
        127  The command was not found.""";

  private final Instant begunAt = Instant.now();
  private final Syntax syntax =
      new Syntax(this, "Run a command while holding a lock.")
          .takingWords("locksmithctl run [OPTION...] NAME -- COMMAND [ARG...]");
  private final Option wait =
      syntax.option(
          "--wait TIME|forever",
          "How long to wait for a busy lock. Default: not at all, though a scheduled run waits up to 2m for its store.");
  private final Option ttl =
      syntax.option(
          "--ttl TIME",
          "How long the lock outlives a crash: 1s to 60s. Default: 10s, or 60s if scheduled.");
  private final Option atLeast =
      syntax.option(
          "--hold-at-least TIME", "Keep the lock this long, even if the job ends sooner.");
  private final Option atMost =
      syntax.option("--hold-at-most TIME", "Stop the job so that it is over within this time.");
  private final Option stopTimeout =
      syntax.option(
          "--stop-timeout TIME",
          "Kill the job this long after it is told to stop, or sooner if the lock ends.");
  private final ScheduleOptions schedule = new ScheduleOptions(syntax);
  private final Option shared = syntax.flag("--shared", "Share the lock with other such jobs.");
  private final Option permits =
      syntax.option("--permits N", "Let up to N such jobs run at once: 1 to 1000.");
  private final Option owner =
      syntax.option("--owner LABEL", "Who holds the lock, in listings. Default: host:pid.");
  private final Option busyExit =
      syntax.option("--busy-exit CODE", "The exit status when the lock is busy. Default: 75.");

  private final BackendOption backend;
  private final List<String> afterDashes;

  RunCommand(BackendOption backend, List<String> afterDashes) {
    this.backend = backend;
    this.afterDashes = afterDashes;
    syntax.spec().usageMessage().footer(FOOTER.split("\n", -1));
  }

  CommandSpec spec() {
    return syntax.spec();
  }

  @Override
  public Integer call() throws InterruptedException {
    List<String> names = syntax.words();
    List<String> command = afterDashes;
    if (names.isEmpty() && command.size() > 2 && command.get(1).equals("--")) {
      // "run -- -name -- command", for a name that looks like an option.
      names = command.subList(0, 1);
      command = command.subList(2, command.size());
    }
    if (names.size() > 1 && schedule.hasCronOfOneField()) {
      throw Failure.usage("put the expression of --cron in quotes, as in --cron '15 2 * * *'");
    }
    if (names.size() != 1 || command.isEmpty()) {
      throw Failure.usage("run takes one lock name, then --, then the command (see --help)");
    }
    if (shared.text().isPresent() && permits.text().isPresent()) {
      throw Failure.usage("--shared and --permits exclude each other");
    }
    int whenBusy = busyExit.as(RunCommand::parseStatus).orElse(ExitStatus.BUSY);
    Terms terms = new Terms(LockNames.checkLockable(names.get(0)));
    OptionalInt status = Wrapper.run(terms, command);
    if (status.isEmpty() && terms.scheduled().isEmpty() && Launcher.isWatched()) {
      Program.tell("lock " + Text.quoted(names.get(0)) + " is busy, so the job did not run");
    }
    return status.orElse(whenBusy);
  }

  private static int parseStatus(String text) {
    if (!text.matches("\\d{1,3}") || Integer.parseInt(text) > HIGHEST_STATUS) {
      throw new IllegalArgumentException("a status must be between 0 and 255");
    }
    return Integer.parseInt(text);
  }

  private static int parsePermits(String text) {
    if (!text.matches("[1-9]\\d{0,2}|1000")) {
      throw new IllegalArgumentException("a semaphore has 1 to 1000 permits");
    }
    return Integer.parseInt(text);
  }

  /** The options' values, all read before anything is connected or started. */
  private final class Terms implements Wrapper.Terms {
    private final String name;
    private final Locks.Builder builder = backend.builder();
    private final Optional<Duration> patience = wait.as(Durations::parseWait);
    private final Duration hold = atLeast.as(Durations::parse).orElse(Duration.ZERO);
    private final Optional<Duration> cap = atMost.as(Durations::parse);
    private final Optional<Duration> cleanUp = stopTimeout.as(Durations::parse);
    private final Optional<ScheduledRun> scheduled;
    private final Optional<Integer> permitCount = permits.as(RunCommand::parsePermits);

    Terms(String name) {
      this.name = name;
      if (cap.isPresent() && cleanUp.isPresent() && cleanUp.get().compareTo(cap.get()) >= 0) {
        throw Failure.usage(
            "--stop-timeout must be shorter than --hold-at-most, which includes it");
      }
      ScheduledRun.Wishes wishes = schedule.read(patience.orElse(null)).orElse(null);
      scheduled =
          wishes == null ? Optional.empty() : Optional.of(new ScheduledRun(name, wishes, begunAt));
      if (scheduled.isPresent()) {
        builder.ttlUpTo(SCHEDULED_TTL);
      }
      ttl.as(Durations::parse).ifPresent(builder::ttl);
      owner.text().ifPresent(builder::owner);
    }

    @Override
    public Locks connect() {
      return scheduled.isEmpty() ? builder.build() : scheduled.get().connect(builder);
    }

    @Override
    public DistributedLock lock(Locks locks) {
      return named(locks).holdAtLeast(hold);
    }

    private DistributedLock named(Locks locks) {
      if (permitCount.isPresent()) {
        return locks.semaphore(name, permitCount.get());
      }
      try {
        return shared.text().isPresent() ? locks.sharedLock(name) : locks.lock(name);
      } catch (UnsupportedOperationException e) {
        throw Failure.usage("--shared: " + e.getMessage());
      }
    }

    @Override
    public Optional<StrandedHold> holdAtRisk() {
      return hold.isZero() && scheduled.filter(ScheduledRun::isUnrecorded).isEmpty()
          ? Optional.empty()
          : Optional.of(new StrandedHold(backend.uri(), backend.prefix(), name));
    }

    @Override
    public Duration patience() {
      return patience.orElse(Duration.ZERO);
    }

    /** A scheduled run's long ttl is for riding through an outage, not for an earlier TERM. */
    @Override
    public Duration ttlForStopping(Locks locks) {
      boolean isLongByDefault =
          scheduled.isPresent() && ttl.text().isEmpty() && locks.ttl().compareTo(PLAIN_TTL) > 0;
      return isLongByDefault ? PLAIN_TTL : locks.ttl();
    }

    @Override
    public Optional<ScheduledRun> scheduled() {
      return scheduled;
    }

    @Override
    public Optional<Duration> holdAtMost() {
      return cap;
    }

    @Override
    public Optional<Duration> stopTimeout() {
      return cleanUp;
    }
  }
}
