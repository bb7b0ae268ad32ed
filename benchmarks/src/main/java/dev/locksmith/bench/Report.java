package dev.locksmith.bench;

import static dev.locksmith.bench.Tables.line;

import com.sun.management.OperatingSystemMXBean;
import dev.locksmith.bench.load.Shape;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Puts one row's results into words and figures. */
final class Report {
  private final Plan plan;
  private final Row row;
  private final Results results;

  private Report(Plan plan, Row row, Results results) {
    this.plan = plan;
    this.row = row;
    this.results = results;
  }

  static RowReport of(Plan plan, Row row, Results results, String conditions) {
    Report report = new Report(plan, row, results);
    List<Trial> ended = plan.trials(row).stream().filter(each -> !results.hasFailed(each)).toList();
    return new RowReport(
        conditions,
        Stream.concat(plan.goals(row).stream().map(report::target), report.otherTargets()).toList(),
        ended.stream().map(report::figures).toList(),
        row == Row.ONE_NAME ? ended.stream().map(report::fairness).toList() : List.of(),
        row.isCharted() ? ended.stream().map(report::bar).toList() : List.of());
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
            + " Rounds: %d of %s s, after up to %s s of warm-up.",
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

  /** Returns the lines of the targets that are no ratio. */
  private Stream<String> otherTargets() {
    Trial ours = row.goals().get(0).ours();
    if (row == Row.ONE_NAME && !results.hasFailed(ours)) {
      String met = verdict(results.roundsInOrder(ours) == plan.rounds);
      return Stream.of(line(row.title, "Rounds in FIFO order", inOrder(ours), "all", met));
    }
    if (row == Row.HELD && plan.trials(row).stream().noneMatch(results::hasFailed)) {
      return Stream.of(
          line(
              row.title,
              "Server heap for each, beside the name",
              Spread.figure(results.heapBytesPerLock) + " bytes",
              "≤ " + Row.HEAP_BYTES_PER_LOCK,
              verdict(results.heapBytesPerLock <= Row.HEAP_BYTES_PER_LOCK)));
    }
    return Stream.empty();
  }

  private String target(Goal goal) {
    boolean cost = goal.bound() == Goal.Bound.COST_AT_MOST;
    boolean bounded = goal.bound() != Goal.Bound.NONE;
    String compared = (cost ? "Time of " : "Rate of ") + compared(goal);
    String target = bounded ? (cost ? "≤ " : "≥ ") + Spread.figure(goal.target()) + "×" : "";
    if (goal.trials().anyMatch(results::hasFailed)) {
      return line(row.title, compared, "", target, "**failed to run**");
    }
    Spread ratio = goal.ratio(results);
    String met = bounded ? verdict(goal.isMetBy(ratio.median())) : "";
    return line(row.title, compared + cutOff(goal.ours()), ratio.text("×"), target, met);
  }

  private String compared(Goal goal) {
    return goal.ours().shape() == Shape.WAITERS
        ? "a waiter's turn ÷ a plain cycle, " + plan.label(goal.ours().contender())
        : label(goal.ours()) + " ÷ " + plan.label(goal.other().contender());
  }

  private String cutOff(Trial trial) {
    long served = results.fewestCycles(trial);
    return trial.shape() == Shape.WAITERS && served < Shape.WAITERS.callers
        ? "; stopped at the time limit, with as few as " + served + " served"
        : "";
  }

  /** Names the callers too, in a row that has several kinds. */
  private String label(Trial trial) {
    boolean mixed = plan.trials(row).stream().anyMatch(other -> other.shape() != trial.shape());
    return plan.label(trial.contender()) + (mixed ? " (" + trial.shape().label + ")" : "");
  }

  private String figures(Trial trial) {
    return line(
        row.title,
        plan.label(trial.contender()),
        trial.shape().label,
        results.rate(trial).text(""),
        Spread.figure(results.micros(trial, 50)),
        Spread.figure(results.micros(trial, 99)));
  }

  private String fairness(Trial trial) {
    return line(
        plan.label(trial.contender()), inOrder(trial), Spread.figure(results.evenness(trial)));
  }

  private String inOrder(Trial trial) {
    return results.roundsInOrder(trial) + " of " + plan.rounds;
  }

  private RowReport.Bar bar(Trial trial) {
    return new RowReport.Bar(label(trial), trial.contender().isOurs(), results.rate(trial));
  }

  private static String verdict(boolean met) {
    return met ? "yes" : "**no**";
  }
}
