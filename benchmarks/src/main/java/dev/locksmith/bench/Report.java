package dev.locksmith.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.locksmith.bench.load.Shape;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The results as Markdown. */
final class Report {
  private final StringBuilder text = new StringBuilder();
  private final Plan plan;
  private final Results results;

  private Report(Plan plan, Results results) {
    this.plan = plan;
    this.results = results;
  }

  static String markdown(Plan plan, Results results) {
    Report report = new Report(plan, results);
    report.header("Work", "Compared", "Median (range)", "Target", "Met");
    plan.rows().forEach(report::targets);
    report.header("Work", "Contender", "Callers", "Cycles a second (range)", "p50 µs", "p99 µs");
    plan.rows().forEach(report::figures);
    if (plan.rows().contains(Row.ONE_NAME)) {
      report.header("On one name", "Rounds in FIFO order", "Least served client over best served");
      plan.trials(Row.ONE_NAME).forEach(report::fairness);
    }
    return report.text.toString();
  }

  /** Call it before the run, whose own load would hide that of other programs. */
  static String conditions(Plan plan) throws IOException {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    Path cpuInfo = Path.of("/proc/cpuinfo");
    String model =
        (Files.exists(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
            .stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1) + ",")
                .findFirst()
                .orElse("");
    return String.format(
        Locale.ROOT,
        "%d cores,%s %s, %.0f GiB, %s %s, Java %s; load average %.1f at the start."
            + " Rounds: %d of %s s, after %s s of warm-up.",
        system.getAvailableProcessors(),
        model,
        system.getArch(),
        system.getTotalMemorySize() / (double) (1 << 30),
        system.getName(),
        system.getVersion(),
        System.getProperty("java.version"),
        system.getSystemLoadAverage(),
        plan.rounds,
        Spread.figure(plan.seconds),
        Spread.figure(plan.warmUp));
  }

  private void targets(Row row) {
    plan.goals(row).forEach(goal -> target(row, goal));
    if (row == Row.ONE_NAME) {
      long rounds = results.roundsInOrder(new Trial(Contender.LOCKSMITH, Shape.ONE_NAME));
      String share = rounds + " of " + plan.rounds;
      line(row.title, "Rounds in FIFO order", share, "all", verdict(rounds == plan.rounds));
    } else if (row == Row.HELD) {
      line(
          row.title,
          "Server heap for each, beside the name",
          Spread.figure(results.heapBytesPerLock) + " bytes",
          "≤ " + Row.HEAP_BYTES_PER_LOCK,
          verdict(results.heapBytesPerLock <= Row.HEAP_BYTES_PER_LOCK));
    }
  }

  private void target(Row row, Goal goal) {
    Spread ratio = goal.ratio(results);
    boolean cost = goal.bound() == Goal.Bound.COST_AT_MOST;
    boolean bounded = goal.bound() != Goal.Bound.NONE;
    line(
        row.title,
        "%s of %s ÷ %s"
            .formatted(
                cost ? "Time" : "Rate",
                label(plan, row, goal.ours()),
                plan.label(goal.other().contender())),
        ratio.text("×"),
        bounded ? (cost ? "≤ " : "≥ ") + Spread.figure(goal.target()) + "×" : "",
        bounded ? verdict(goal.isMetBy(ratio.median())) : "");
  }

  /** Names the callers too, in a row that has several kinds. */
  static String label(Plan plan, Row row, Trial trial) {
    boolean mixed = plan.trials(row).stream().anyMatch(other -> other.shape() != trial.shape());
    return plan.label(trial.contender()) + (mixed ? " (" + trial.shape().label + ")" : "");
  }

  private void figures(Row row) {
    for (Trial trial : plan.trials(row)) {
      line(
          row.title,
          plan.label(trial.contender()),
          trial.shape().label,
          results.rate(trial).text(""),
          Spread.figure(results.micros(trial, 50)),
          Spread.figure(results.micros(trial, 99)));
    }
  }

  private void fairness(Trial trial) {
    line(
        plan.label(trial.contender()),
        results.roundsInOrder(trial) + " of " + plan.rounds,
        Spread.figure(results.evenness(trial)));
  }

  private static String verdict(boolean met) {
    return met ? "yes" : "**no**";
  }

  private void header(String... titles) {
    text.append('\n');
    line(titles);
    text.append("|---".repeat(titles.length)).append("|\n");
  }

  private void line(String... cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }
}
