package dev.locksmith.cli.program;

import dev.locksmith.LockInfo;
import dev.locksmith.support.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Rows of users' text in aligned columns, one line a row. */
public final class Table {
  /** One long name must not push every other row off the screen. */
  private static final int WIDEST_PADDING = 48;

  private final List<String[]> rows = new ArrayList<>();
  private final int[] widths;

  public Table(String... headings) {
    widths = new int[headings.length];
    add(headings);
  }

  /** Makes the table in which every command shows taken locks. */
  public static Table ofGrants(List<LockInfo> taken) {
    Table table = new Table("NAME", "MODE", "OWNER", "TOKEN", "AGE", "HOLD", "WAITERS");
    for (LockInfo lock : taken) {
      table.add(
          lock.name(),
          Wording.word(lock.mode()),
          lock.owner(),
          lock.token() == 0 ? "-" : Long.toString(lock.token()),
          Durations.format(lock.age()),
          lock.timedHold().isZero() ? "-" : Durations.format(lock.timedHold()),
          lock.waiters().isEmpty() ? "-" : Integer.toString(lock.waiters().getAsInt()));
    }
    return table;
  }

  public void add(String... cells) {
    String[] row = new String[widths.length];
    for (int column = 0; column < row.length; column++) {
      row[column] = Text.printable(cells[column]);
      widths[column] = Math.max(widths[column], Math.min(row[column].length(), WIDEST_PADDING));
    }
    rows.add(row);
  }

  public Stream<String> lines() {
    return rows.stream().map(this::line);
  }

  public void print(PrintWriter out) {
    lines().forEach(line -> out.print(line + "\n"));
    out.flush();
  }

  private String line(String[] row) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < row.length - 1; column++) {
      line.append(row[column]);
      line.append(" ".repeat(2 + Math.max(0, widths[column] - row[column].length())));
    }
    return line.append(row[row.length - 1]).toString();
  }
}
