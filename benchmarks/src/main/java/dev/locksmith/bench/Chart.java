package dev.locksmith.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The results as SVG: a bar for each median, a line for its range, and a scale for each row. */
final class Chart {
  private static final int WIDTH = 820;
  private static final int BARS_FROM = 300;
  private static final int LONGEST_BAR = 440;
  private static final int LINE = 20;

  private final StringBuilder shapes = new StringBuilder();
  private int top = 12;

  private Chart() {}

  static String svg(Map<Row, RowReport> rows) {
    Chart chart = new Chart();
    chart.text(16, "", "Cycles a second: the median and range of the rounds. Longer is better.");
    chart.top += LINE;
    rows.forEach((row, report) -> chart.draw(row.title.replace("`", ""), report.bars()));
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" \
        font-size="12">
        <title>Lock cycles a second</title>
        <rect width="100%%" height="100%%" fill="white"/>
        %s</svg>
        """,
        WIDTH,
        chart.top + 12,
        chart.shapes);
  }

  private void draw(String title, List<RowReport.Bar> bars) {
    if (bars.isEmpty()) {
      return;
    }
    double scale =
        LONGEST_BAR / bars.stream().mapToDouble(each -> each.rate().highest()).max().orElseThrow();
    top += LINE / 2;
    text(16, " font-weight=\"bold\"", title);
    top += LINE;
    for (RowReport.Bar each : bars) {
      Spread rate = each.rate();
      text(BARS_FROM - 8, " text-anchor=\"end\"", each.label());
      bar(0, rate.median() * scale, 14, each.ours() ? "#3b82d6" : "#b0b7c0");
      bar(rate.lowest() * scale, rate.highest() * scale, 2, "#222");
      text(BARS_FROM + (int) (rate.highest() * scale) + 6, "", Spread.figure(rate.median()));
      top += LINE;
    }
  }

  private void bar(double from, double to, int height, String colour) {
    shapes.append(
        String.format(
            Locale.ROOT,
            "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>%n",
            BARS_FROM + from,
            top + (LINE - height) / 2,
            to - from,
            height,
            colour));
  }

  private void text(int x, String attributes, String words) {
    shapes.append(
        String.format(
            Locale.ROOT, "<text x=\"%d\" y=\"%d\"%s>%s</text>%n", x, top + 14, attributes, words));
  }
}
