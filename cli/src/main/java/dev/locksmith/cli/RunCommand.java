package dev.locksmith.cli;

import dev.locksmith.DistributedLock;
import dev.locksmith.Locks;
import dev.locksmith.cli.job.Wrapper;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Launcher;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.program.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl run}. */
@Command(
    customSynopsis = "locksmithctl run [OPTION...] NAME -- COMMAND [ARG...]",
    description = "Run a command while holding a lock.",
    sortOptions = false,
    footer = {
      "%nA TIME is 500ms, 30s, 5m, 1h30m, 1d, ISO-8601, or bare seconds.",
      "The job sees LOCKSMITH_LOCK and LOCKSMITH_TOKEN."
    },
    exitCodeListHeading = "%nThe exit status is the job's own, or:%n",
    exitCodeList = {
      "64:Bad usage.",
      "69:The backend cannot be used.",
      "75:The lock is busy, or this period's run is taken.",
      "76:The lock was lost, or --hold-at-most ran out, and the job was stopped.",
      "126:The command cannot be run.",
      "127:The command was not found."
    })
final class RunCommand implements Callable<Integer>, Wrapper.Terms {
  private static final int HIGHEST_STATUS = 255;

  private final Backend backend;
  private List<String> command;

  @Parameters(paramLabel = "NAME", hidden = true)
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--wait",
      paramLabel = "TIME|forever",
      converter = Patience.class,
      description = "How long to wait for a busy lock. Default: one attempt.")
  private Duration wait = Duration.ZERO;

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "How long the lock outlives a crash, from 1s to 60s. Default: 10s.")
  private @Nullable Duration ttl;

  @Option(
      names = "--hold-at-least",
      paramLabel = "TIME",
      description = "Keep the lock taken this long from the start, even after the job has ended.")
  private Duration atLeast = Duration.ZERO;

  @Option(
      names = "--hold-at-most",
      paramLabel = "TIME",
      description = "Stop the job so that it is over within this time.")
  private @Nullable Duration atMost;

  @Option(
      names = "--owner",
      paramLabel = "LABEL",
      description = "Who holds the lock, in listings. Default: host:pid.")
  private @Nullable String owner;

  @Option(
      names = "--busy-exit",
      paramLabel = "CODE",
      description = "The exit status when the lock is busy. Default: 75.")
  private int busyExit = ExitStatus.BUSY;

  RunCommand(Backend backend, List<String> afterDashes) {
    this.backend = backend;
    command = afterDashes;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (names.isEmpty() && command.size() > 2 && command.get(1).equals("--")) {
      // "run -- -name -- command", for a name that looks like an option.
      names = command.subList(0, 1);
      command = command.subList(2, command.size());
    }
    if (names.size() != 1 || command.isEmpty()) {
      throw Failure.usage("run takes one lock name, then --, then the command (see --help)");
    }
    if (busyExit < 0 || busyExit > HIGHEST_STATUS) {
      throw Failure.usage("--busy-exit must be between 0 and 255");
    }
    LockNames.check(names.get(0));
    OptionalInt status = Wrapper.run(this, command);
    if (status.isEmpty() && Launcher.isWatched()) {
      Program.tell("lock " + Text.quoted(names.get(0)) + " is busy, so the job did not run");
    }
    return status.orElse(busyExit);
  }

  @Override
  public Locks connect() {
    Locks.Builder builder = Locks.builder(backend.uri());
    if (ttl != null) {
      builder.ttl(ttl);
    }
    if (owner != null) {
      builder.owner(owner);
    }
    return builder.build();
  }

  @Override
  public DistributedLock lock(Locks locks) {
    return locks.lock(names.get(0)).holdAtLeast(atLeast);
  }

  @Override
  public Duration patience() {
    return wait;
  }

  @Override
  public @Nullable Duration holdAtMost() {
    return atMost;
  }

  static final class Patience implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return text.equals("forever") ? ChronoUnit.FOREVER.getDuration() : Durations.convert(text);
    }
  }
}
