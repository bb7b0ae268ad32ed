package dev.locksmith.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.cli.job.LastingHold;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.cli.program.Syntax;
import dev.locksmith.cli.program.Syntax.Option;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Text;
import dev.locksmith.support.ThisProcess;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;

/** {@code locksmithctl acquire}. */
final class AcquireCommand implements Callable<Integer> {
  private static final int MOST_LABEL_BYTES = 254;
  private static final String FOOTER =
      """

      A TIME is 500ms, 30s, 5m, 1h30m, 1d, ISO-8601, or bare seconds.
      Nothing renews the lock, so give --for more time than the work can take.

      The exit status is 0, or:
        64   Bad usage, or a time that the backend cannot keep.
        69   The backend cannot be used.
        75   The lock is busy. The error says who holds it, why, and until when.""";

  private final Syntax syntax =
      new Syntax(this, "Take a lock for a time, print its token, and leave it taken.")
          .takingWords("locksmithctl acquire [OPTION...] NAME --for TIME");
  private final Option time =
      syntax.option("--for TIME", "How long the lock stays taken, unless it is released sooner.");
  private final Option wait =
      syntax.option(
          "--wait TIME|forever", "How long to wait for a busy lock. Default: not at all.");
  private final Option reason = syntax.option("--reason TEXT", "Why, for whoever finds it busy.");
  private final Option owner =
      syntax.option("--owner LABEL", "Who holds the lock, in listings. Default: user@host.");

  private final BackendOption backend;
  private final List<String> afterDashes;

  AcquireCommand(BackendOption backend, List<String> afterDashes) {
    this.backend = backend;
    this.afterDashes = afterDashes;
    syntax.spec().usageMessage().footer(FOOTER.split("\n", -1));
  }

  CommandSpec spec() {
    return syntax.spec();
  }

  @Override
  public Integer call() {
    String name = LockNames.checkLockable(OneLock.named("acquire", syntax.words(), afterDashes));
    Duration hold =
        time.as(Durations::parse)
            .filter(given -> !given.isZero())
            .orElseThrow(() -> Failure.usage("acquire needs a time above zero, such as --for 30m"));
    Duration patience = wait.as(Durations::parseWait).orElse(Duration.ZERO);
    String label = label();
    if (StoreUri.parse(backend.uri()).scheme().equals("memory")) {
      throw Failure.usage(
          "memory: would forget the lock when acquire exits; on one host, use file:");
    }
    try (Locks locks = backend.builder().owner(label).build()) {
      int status = new LastingHold(locks, name, label, hold).takeAndPrintToken(patience);
      if (status == ExitStatus.BUSY) {
        throw new Failure(status, describeBusy(name, holdersIfKnown(locks, name)));
      }
      return status;
    }
  }

  /** The reason is part of the owner's label, which every store keeps and every listing shows. */
  private String label() {
    String who =
        owner
            .text()
            .orElseGet(() -> System.getProperty("user.name") + "@" + ThisProcess.hostName());
    String why = reason.text().orElse("").strip();
    String label = why.isEmpty() ? who : who + " (" + why + ")";
    int excess = label.getBytes(UTF_8).length - MOST_LABEL_BYTES;
    if (excess > 0) {
      throw Failure.usage("the owner and the reason are too long: drop " + excess + " bytes");
    }
    return label;
  }

  /** The store has said "busy", and a failure to look further must not change that answer. */
  private static List<LockInfo> holdersIfKnown(Locks locks, String name) {
    try {
      return locks.holders(name);
    } catch (LockUnavailableException e) {
      return List.of();
    }
  }

  static String describeBusy(String name, List<LockInfo> holders) {
    String busy = "lock " + Text.quoted(name) + " is busy";
    if (holders.isEmpty()) {
      return busy;
    }
    LockInfo last = holders.stream().max(Comparator.comparing(LockInfo::timedHold)).orElseThrow();
    return "%s: %s%s has held it for %s, %s"
        .formatted(
            busy,
            last.owner().isEmpty() ? "another tool" : Text.printable(last.owner()),
            holders.size() == 1 ? "" : ", one of " + holders.size() + ",",
            Durations.format(last.age()),
            describeEnd(last.timedHold()));
  }

  private static String describeEnd(Duration left) {
    if (left.isZero()) {
      return "and keeps it until it lets go";
    }
    String end = Wording.local(Instant.now().plus(left), ZoneId.systemDefault());
    return "and keeps it until %s (%s more)".formatted(end, Durations.format(left));
  }
}
