package dev.locksmith.cli;

import dev.locksmith.Finding;
import dev.locksmith.Finding.Severity;
import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Text;
import java.io.PrintWriter;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code locksmithctl check}. */
@Command(
    description = "Test whether the backend can be reached, and is safe for locks.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Nothing unsafe was found. There may be cautions, or settings that could not be seen.",
      "1:It is unsafe; or, under --strict, there is any finding.",
      "64:Bad usage.",
      "69:It cannot be used."
    })
final class CheckCommand implements Callable<Integer> {
  private static final int UNSAFE = 1;

  private final BackendOption backend;
  private PrintWriter out = Program.OUT;
  private final Set<Severity> found = EnumSet.noneOf(Severity.class);

  @Option(names = "--strict", description = "Fail on a caution too, and on what cannot be checked.")
  private boolean strict;

  CheckCommand(BackendOption backend) {
    this.backend = backend;
  }

  @Override
  public Integer call() throws InterruptedException {
    return check(StoreUri.parse(backend.uri()).toString(), backend.builder()::build, out);
  }

  int check(String shownUri, Supplier<Locks> connect, PrintWriter report)
      throws InterruptedException {
    out = report;
    try (Locks locks = connect.get()) {
      print(
          "ok",
          "Connected to " + shownUri + ", with a ttl of " + Durations.format(locks.ttl()) + ".");
      report(locks.inspect(), "Found no setting that weakens a guarantee.");
      CheckTrial trial = new CheckTrial(locks, connect);
      report(trial.contend(), trial.contentionSummary());
      if (!found.contains(Severity.UNSAFE)) {
        report(trial.time(), trial.latencySummary());
      }
    } catch (LockException e) {
      throw new Failure(ExitStatus.UNAVAILABLE, "the backend cannot be used: " + e.getMessage(), e);
    }
    if (hasHostName(shownUri)) {
      print("note", "An application's JVM keeps a host's address for 30 s, longer than a lease.");
      print("", "If the store's name can move, give it these security properties:");
      print("", "networkaddress.cache.ttl=1 and networkaddress.cache.negative.ttl=1.");
    }
    out.println();
    out.println(conclusion());
    return found.contains(Severity.UNSAFE) || (strict && !found.isEmpty()) ? UNSAFE : ExitStatus.OK;
  }

  private void report(List<Finding> findings, String otherwise) {
    if (findings.isEmpty()) {
      print("ok", otherwise);
    }
    for (Finding finding : findings) {
      found.add(finding.severity());
      print(label(finding.severity()), finding.problem());
      print("", "Remedy: " + finding.remedy());
    }
  }

  private static String label(Severity severity) {
    return switch (severity) {
      case UNSAFE -> "UNSAFE";
      case CAUTION -> "caution";
      case UNCHECKED -> "unknown";
    };
  }

  private String conclusion() {
    if (found.contains(Severity.UNSAFE)) {
      return "Not safe: a lock can have two holders here, or break another guarantee.";
    }
    if (found.contains(Severity.UNCHECKED)) {
      return "Not known to be safe: check by hand what is marked unknown.";
    }
    return found.isEmpty()
        ? "Safe for locks."
        : "Locks work now, but each caution names something that can break them.";
  }

  private static boolean hasHostName(String uri) {
    try {
      return StoreUri.parse(uri).addresses(1).stream()
          .anyMatch(address -> !address.host().matches("localhost|[\\d.]+|.*:.*"));
    } catch (IllegalArgumentException notAListOfHosts) {
      return false;
    }
  }

  private void print(String label, String words) {
    out.println("%-8s %s".formatted(label, Text.printable(words)));
  }
}
