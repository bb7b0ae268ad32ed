package dev.locksmith.torture;

import dev.locksmith.torture.history.Event;
import dev.locksmith.torture.history.HistoryVerdict;
import dev.locksmith.torture.rig.TortureRun;
import dev.locksmith.torture.rig.TorturedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Runs the tortures that its arguments name, and exits with 1 if any fails. */
@Command(
    name = "scripts/torture",
    description =
        "Strikes real stores and their clients with faults, and checks what the clients saw.",
    showDefaultValues = true)
public final class Torture implements Callable<Integer> {
  @Parameters(paramLabel = "STORE", description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<TorturedStore> stores = new ArrayList<>();

  @Option(names = "--all", description = "Takes every store.")
  private boolean all;

  @Option(names = "--faults", paramLabel = "N", description = "How many each store gets.")
  private int faults = 100;

  @Option(
      names = "--leader-kills",
      paramLabel = "N",
      description = "Also times N failovers of our server.")
  private int leaderKills;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Chooses the faults and the clients' turns.")
  private long seed = 1;

  @Option(
      names = "--side-by-side",
      paramLabel = "N",
      description = "How many stores run at a time.")
  private int sideBySide = 1;

  @Option(
      names = "--check",
      paramLabel = "HISTORY",
      description = "Only checks a history that was kept.")
  private @Nullable Path kept;

  @Option(names = "--help", usageHelp = true, description = "Shows this.")
  boolean help;

  /** Runs the command. */
  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Torture()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    if (kept != null) {
      // The script has changed to the checkout.
      return check(Path.of(System.getProperty("torture.caller", "")).resolve(kept));
    }
    List<Callable<Boolean>> runs = new ArrayList<>();
    for (TorturedStore store : all ? List.of(TorturedStore.values()) : stores) {
      runs.add(() -> print(TortureRun.withFaults(store, faults, seed)));
    }
    if (leaderKills > 0) {
      runs.add(() -> print(TortureRun.withLeaderKills(leaderKills, seed)));
    }
    if (runs.isEmpty() || faults < 1 || sideBySide < 1) {
      throw new ParameterException(
          new CommandLine(this), "Name a store, and give only positive numbers");
    }
    boolean passed = true;
    for (Future<Boolean> run : Executors.newFixedThreadPool(sideBySide).invokeAll(runs)) {
      passed &= run.get();
    }
    return passed ? 0 : 1;
  }

  private int check(Path history) throws IOException {
    if (!Files.isRegularFile(history)) {
      throw new ParameterException(new CommandLine(this), "There is no file " + history);
    }
    HistoryVerdict verdict =
        new HistoryVerdict(Files.readAllLines(history).stream().map(Event::parse).toList());
    System.out.print(verdict.summary() + "\n" + verdict.details());
    return verdict.isClean() ? 0 : 1;
  }

  private static boolean print(TortureRun run) {
    System.out.println(run.report());
    return run.passed();
  }
}
