package dev.locksmith.cli;

import dev.locksmith.Finding;
import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.spi.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code locksmithctl check}. */
@Command(
    description = "Test whether the backend can be reached, and is safe for locks.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:It is safe, though there may be cautions.",
      "1:It is unsafe, or has a caution under --strict.",
      "64:Bad usage.",
      "69:It cannot be used."
    })
final class CheckCommand implements Callable<Integer> {
  private static final int UNSAFE = 1;

  private final Backend backend;
  private PrintWriter out = Program.OUT;
  private int unsafe;
  private int cautions;

  @Option(names = "--strict", description = "Fail on a caution too.")
  private boolean strict;

  CheckCommand(Backend backend) {
    this.backend = backend;
  }

  @Override
  public Integer call() throws InterruptedException {
    String uri = backend.uri();
    return check(StoreUri.parse(uri).toString(), () -> Locks.connect(uri), out);
  }

  int check(String shownUri, Supplier<Locks> connect, PrintWriter report)
      throws InterruptedException {
    out = report;
    try (Locks locks = connect.get()) {
      print(
          "ok",
          "Connected to " + shownUri + ", with a ttl of " + Durations.format(locks.ttl()) + ".");
      report(locks.inspect(), "Found no setting that weakens a guarantee.");
      Trial trial = new Trial(locks, connect);
      report(trial.contend(), trial.contentionSummary());
      if (unsafe == 0) {
        report(trial.time(), trial.latencySummary());
      }
    } catch (LockException e) {
      throw new Failure(ExitStatus.UNAVAILABLE, "the backend cannot be used: " + e.getMessage());
    }
    out.println();
    out.println(conclusion());
    return unsafe > 0 || (strict && cautions > 0) ? UNSAFE : ExitStatus.OK;
  }

  private void report(List<Finding> findings, String otherwise) {
    if (findings.isEmpty()) {
      print("ok", otherwise);
    }
    for (Finding finding : findings) {
      if (finding.severity() == Finding.Severity.UNSAFE) {
        unsafe++;
        print("UNSAFE", finding.problem());
      } else {
        cautions++;
        print("caution", finding.problem());
      }
      print("", "Remedy: " + finding.remedy());
    }
  }

  private String conclusion() {
    if (unsafe > 0) {
      return "Not safe: a lock can have two holders here, or break another guarantee.";
    }
    return cautions == 0
        ? "Safe for locks."
        : "Safe in normal running. Read the cautions for what a fault can cost.";
  }

  private void print(String label, String words) {
    out.println("%-8s %s".formatted(label, Text.printable(words)));
  }
}
