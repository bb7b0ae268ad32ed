package dev.locksmith.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rows' reports as Markdown: two sections of the page on performance. */
final class Tables {
  private static final String TARGETS = "## Against the targets\n\n";
  private static final String FIGURES = "## Rates and latencies\n\n";

  private Tables() {}

  static String whole(Map<Row, RowReport> rows) {
    return into(TARGETS + FIGURES, rows);
  }

  /** Replaces the two sections in a page, and leaves the rest of it as it is. */
  static String into(String page, Map<Row, RowReport> rows) {
    String withTargets = replace(page, TARGETS, conditions(rows) + "\n" + targets(rows));
    return replace(withTargets, FIGURES, figures(rows));
  }

  private static String replace(String page, String heading, String body) {
    Matcher section = Pattern.compile("(?ms)^" + heading + ".*?(?=^## |\\z)").matcher(page);
    if (!section.find()) {
      throw new IllegalArgumentException("the page lacks the heading " + heading.strip());
    }
    return section.replaceFirst(Matcher.quoteReplacement(heading + body + "\n"));
  }

  /** Names the rows of each run, if there were several. */
  private static String conditions(Map<Row, RowReport> rows) {
    Map<String, List<String>> runs =
        rows.entrySet().stream()
            .collect(
                groupingBy(
                    row -> row.getValue().conditions(),
                    LinkedHashMap::new,
                    mapping(row -> row.getKey().toString(), toList())));
    return runs.entrySet().stream()
        .map(
            run ->
                runs.size() == 1
                    ? run.getKey()
                    : "- `%s`: %s".formatted(String.join(" ", run.getValue()), run.getKey()))
        .collect(joining("\n", "", "\n"));
  }

  static String targets(Map<Row, RowReport> rows) {
    return table(rows, RowReport::targets, "Work", "Compared", "Median (range)", "Target", "Met");
  }

  static String figures(Map<Row, RowReport> rows) {
    String rates =
        table(
            rows,
            RowReport::figures,
            "Work",
            "Contender",
            "Callers",
            "Cycles a second (range)",
            "p50 µs",
            "p99 µs");
    String fairness =
        table(
            rows,
            RowReport::fairness,
            "On one name",
            "Rounds in FIFO order",
            "Least served client over best served");
    return fairness.isEmpty() ? rates : rates + "\n" + fairness;
  }

  private static String table(
      Map<Row, RowReport> rows, Function<RowReport, List<String>> part, String... titles) {
    String lines = rows.values().stream().map(part).flatMap(List::stream).collect(joining());
    return lines.isEmpty() ? "" : line(titles) + "|---".repeat(titles.length) + "|\n" + lines;
  }

  static String line(String... cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
