package dev.locksmith.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The benchmark's command. It runs in the root of a checkout that has been built. */
@Command(
    name = "scripts/bench",
    description = {
      "Measures Locksmith and its peers on loopback, and prints each row as it ends.",
      "The latest result of every row is kept, and all go into benchmarks/target/bench.md and"
          + " bench.svg."
    },
    sortOptions = false,
    showDefaultValues = true)
public final class Bench implements Callable<Integer> {
  private static final Path OUTPUT = Path.of("benchmarks/target");
  private static final Path PAGE = Path.of("docs/performance.md");

  @Mixin private final Plan plan = new Plan();

  @Option(
      names = "--publish",
      description = "Measure nothing, and put the kept results into docs/performance.md and .svg.")
  boolean publish;

  @Option(names = "--help", usageHelp = true, description = "Show this text.")
  boolean help;

  private final KeptRows kept = new KeptRows(OUTPUT.resolve("rows"));

  private Bench() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Bench()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (!plan.isSound()) {
      System.err.println("scripts/bench: a number is too small; see --help");
      return CommandLine.ExitCode.USAGE;
    }
    return publish ? publish() : measureAll();
  }

  private int publish() throws IOException {
    Map<Row, RowReport> rows = kept.all();
    if (rows.isEmpty()) {
      System.err.println("scripts/bench: no row has been measured yet");
      return CommandLine.ExitCode.USAGE;
    }
    Files.writeString(PAGE, Tables.into(Files.readString(PAGE), rows));
    Files.writeString(PAGE.resolveSibling("performance.svg"), Chart.svg(rows));
    System.err.println(PAGE + " has " + rows.size() + " of " + Row.values().length + " rows");
    return CommandLine.ExitCode.OK;
  }

  private int measureAll() throws IOException {
    String conditions = Report.conditions(plan);
    long start = System.nanoTime();
    List<String> failed = new ArrayList<>();
    for (Row batch : plan.rows().stream().map(Row::batch).distinct().toList()) {
      List<Row> rows = plan.rows().stream().filter(row -> row.batch() == batch).toList();
      Results results = measure(rows);
      Map<Row, RowReport> ended = new EnumMap<>(Row.class);
      for (Row row : rows) {
        RowReport report = Report.of(plan, row, results, conditions);
        ended.put(row, report);
        kept.put(row, report);
        if (plan.trials(row).stream().anyMatch(results::hasFailed)) {
          failed.add(row.toString());
        }
      }
      System.out.println(Tables.targets(ended) + "\n" + Tables.figures(ended));
      Files.writeString(OUTPUT.resolve("bench.md"), Tables.whole(kept.all()));
      Files.writeString(OUTPUT.resolve("bench.svg"), Chart.svg(kept.all()));
      System.err.println(Duration.ofNanos(System.nanoTime() - start).toSeconds() + " s so far");
    }
    System.out.println(conditions);
    if (failed.isEmpty()) {
      return CommandLine.ExitCode.OK;
    }
    System.err.println("scripts/bench: these rows failed: " + String.join(" ", failed));
    return CommandLine.ExitCode.SOFTWARE;
  }

  private Results measure(List<Row> rows) throws IOException {
    List<Goal> goals = rows.stream().flatMap(row -> plan.goals(row).stream()).toList();
    List<Trial> trials = new ArrayList<>(goals.stream().flatMap(Goal::trials).distinct().toList());
    // Peers warm up first, while ours wait for a new store's pause before its first grant to end.
    trials.sort(Comparator.comparing(trial -> trial.contender().isOurs()));
    Results results = new Results();
    try (Fleet fleet = new Fleet(plan)) {
      trials.forEach(trial -> results.attempt(trial, () -> fleet.start(trial.contender())));
      for (Trial trial : trials) {
        System.err.println("Warming " + plan.label(trial.contender()) + ", " + trial.shape().label);
        results.attempt(trial, () -> fleet.warm(trial, plan.warmUpOf(trial, goals)));
      }
      trials.sort(Comparator.comparing(Trial::shape));
      for (int round = 1; round <= plan.rounds; round++) {
        for (Trial trial : trials) {
          if (round <= plan.roundsOf(trial, goals)) {
            results.attempt(trial, () -> results.add(trial, fleet.run(trial)));
          }
        }
        // Nobody always runs in the wake of the same rival.
        Collections.reverse(trials);
      }
      if (rows.contains(Row.HELD)) {
        Trial holding = Row.HELD.goals().get(0).ours();
        results.attempt(holding, () -> results.heapBytesPerLock = fleet.heapBytesPerLock());
      }
    }
    return results;
  }
}
