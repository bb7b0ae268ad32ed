package dev.locksmith.cli;

import dev.locksmith.spi.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** Rows of users' text in aligned columns, one line a row. */
final class Table {
  /** One long name must not push every other row off the screen. */
  private static final int WIDEST_PADDING = 48;

  private final List<String[]> rows = new ArrayList<>();
  private final int[] widths;

  Table(String... headings) {
    widths = new int[headings.length];
    add(headings);
  }

  void add(String... cells) {
    String[] row = new String[widths.length];
    for (int column = 0; column < row.length; column++) {
      row[column] = Text.printable(cells[column]);
      widths[column] = Math.max(widths[column], Math.min(row[column].length(), WIDEST_PADDING));
    }
    rows.add(row);
  }

  void print(PrintWriter out) {
    for (String[] row : rows) {
      for (int column = 0; column < row.length - 1; column++) {
        out.print(row[column] + " ".repeat(2 + Math.max(0, widths[column] - row[column].length())));
      }
      out.print(row[row.length - 1] + "\n");
    }
    out.flush();
  }
}
