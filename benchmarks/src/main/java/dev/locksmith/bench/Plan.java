package dev.locksmith.bench;

import dev.locksmith.bench.load.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What to measure, and for how long. */
final class Plan {
  static final int FEW_HELD = 1_000;
  static final int SHORT_QUEUE = 10;

  /** A round of a crowd takes seconds, and so there are fewer. */
  private static final int CROWD_ROUNDS = 3;

  @Parameters(paramLabel = "ROW", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Row> rows = new ArrayList<>();

  @Option(
      names = "--rounds",
      description =
          "Rounds of each contender; at most " + CROWD_ROUNDS + " for a crowd on one name.")
  int rounds = 7;

  @Option(names = "--seconds", description = "The length of a round.")
  double seconds = 0.5;

  @Option(
      names = "--warm-up",
      description = "The most seconds of load before each trial. It ends when the rate settles.")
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
    return goals(row).stream().flatMap(Goal::trials).distinct().toList();
  }

  /** Returns as many rounds as any of these goals needs of the trial. */
  int roundsOf(Trial trial, List<Goal> goals) {
    boolean brief = isOnlyFor(Set.of(Shape.CROWD, Shape.WAITERS), trial, goals);
    return brief ? Math.min(rounds, CROWD_ROUNDS) : rounds;
  }

  /** Waiters and plain cycles share one JVM and most of its code, so they need less. */
  double warmUpOf(Trial trial, List<Goal> goals) {
    return isOnlyFor(Set.of(Shape.WAITERS), trial, goals) ? warmUp / 3 : warmUp;
  }

  private static boolean isOnlyFor(Set<Shape> shapes, Trial trial, List<Goal> goals) {
    return goals.stream()
        .filter(goal -> goal.trials().anyMatch(trial::equals))
        .allMatch(goal -> shapes.contains(goal.ours().shape()));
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
