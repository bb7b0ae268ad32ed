package dev.locksmith.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What to measure, and for how long. */
final class Plan {
  static final int FEW_HELD = 1_000;
  static final int SHORT_QUEUE = 10;

  @Parameters(paramLabel = "ROW", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Row> rows = new ArrayList<>();

  @Option(names = "--rounds", description = "Rounds of each contender.")
  int rounds = 9;

  @Option(names = "--seconds", description = "The length of a round.")
  double seconds = 1;

  @Option(names = "--warm-up", description = "The least seconds of load before a JVM is timed.")
  double warmUp = 6;

  @Option(names = "--targets-only", description = "Leave out the peers that no target names.")
  boolean targetsOnly;

  @Option(names = "--held", description = "Locks to hold, against " + FEW_HELD + ".")
  int held = 1_000_000;

  @Option(names = "--waiters", description = "Waiters to queue, against " + SHORT_QUEUE + ".")
  int waiters = 10_000;

  @Option(
      names = "--client-option",
      paramLabel = "OPTION",
      description = "For the JVMs of our own clients. Our servers take LOCKSMITH_JAVA_OPTS.")
  List<String> clientOptions = new ArrayList<>();

  @Option(names = "--chart", paramLabel = "FILE", description = "Where the SVG chart goes.")
  Path chart = Path.of("benchmarks/target/bench.svg");

  boolean isSound() {
    return rounds > 0 && seconds > 0 && warmUp >= 0 && held > FEW_HELD && waiters > SHORT_QUEUE;
  }

  List<Row> rows() {
    return Stream.of(Row.values()).filter(row -> rows.isEmpty() || rows.contains(row)).toList();
  }

  List<Goal> goals(Row row) {
    return row.goals().stream()
        .filter(goal -> !targetsOnly || goal.bound() != Goal.Bound.NONE)
        .toList();
  }

  List<Trial> trials(Row row) {
    return goals(row).stream()
        .flatMap(goal -> Stream.of(goal.ours(), goal.other()))
        .distinct()
        .toList();
  }

  String label(Contender contender) {
    return switch (contender) {
      case FEW_HELD -> counted(FEW_HELD, "held");
      case MANY_HELD -> counted(held, "held");
      case SHORT_QUEUE -> counted(SHORT_QUEUE, "waiters");
      case LONG_QUEUE -> counted(waiters, "waiters");
      default -> contender.label;
    };
  }

  private static String counted(int count, String what) {
    return String.format(Locale.ROOT, "Locksmith, %,d %s", count, what);
  }
}
