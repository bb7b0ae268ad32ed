package dev.locksmith.bench;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The benchmark's command. It runs in the root of a checkout that has been built. */
@Command(
    name = "scripts/bench",
    description = "Measures Locksmith and its peers on loopback.",
    sortOptions = false,
    showDefaultValues = true)
public final class Bench implements Callable<Integer> {
  @Mixin private final Plan plan = new Plan();

  @Option(names = "--help", usageHelp = true, description = "Show this text.")
  boolean help;

  private final Results results = new Results();

  private Bench() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Bench()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (!plan.isSound()) {
      System.err.println("scripts/bench: a number is too small; see --help");
      return CommandLine.ExitCode.USAGE;
    }
    String conditions = Report.conditions(plan);
    for (Row batch : plan.rows().stream().map(Row::batch).distinct().toList()) {
      measure(plan.rows().stream().filter(row -> row.batch() == batch).toList());
    }
    System.out.println(Report.markdown(plan, results));
    System.out.println(conditions);
    Files.writeString(plan.chart, Chart.svg(plan, results));
    System.err.println("The chart is in " + plan.chart);
    return CommandLine.ExitCode.OK;
  }

  private void measure(List<Row> rows) throws Exception {
    List<Trial> trials =
        new ArrayList<>(
            rows.stream().flatMap(row -> plan.trials(row).stream()).distinct().toList());
    trials.sort(Comparator.comparing(Trial::shape));
    try (Fleet fleet = new Fleet(plan)) {
      for (Trial trial : trials) {
        System.err.println("Warming " + plan.label(trial.contender()) + ", " + trial.shape().label);
        boolean shared =
            trials.stream().filter(t -> t.contender() == trial.contender()).count() > 1;
        fleet.run(trial, shared ? plan.warmUp / 2 : plan.warmUp);
      }
      for (int round = 1; round <= plan.rounds; round++) {
        System.err.println("Round " + round + " of " + rows);
        for (Trial trial : trials) {
          results.add(trial, fleet.run(trial, plan.seconds));
        }
        // Nobody always runs in the wake of the same rival.
        Collections.reverse(trials);
      }
      if (rows.contains(Row.HELD)) {
        results.heapBytesPerLock = fleet.heapBytesPerLock();
      }
    }
  }
}
