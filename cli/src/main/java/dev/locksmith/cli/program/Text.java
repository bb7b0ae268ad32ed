package dev.locksmith.cli.program;

/** Makes users' text safe to show. */
public final class Text {
  private Text() {}

  /** Escapes whatever could break a line, drive a terminal or reorder what it shows. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      if (Character.isISOControl(point)) {
        shown.append("\\x%02x".formatted(point));
      } else if (isInvisible(point)) {
        shown.append("\\u%04x".formatted(point));
      } else {
        shown.appendCodePoint(point);
      }
    }
    return shown.toString();
  }

  /** Returns printable text in quotes. */
  public static String quoted(String text) {
    return '"' + printable(text) + '"';
  }

  private static boolean isInvisible(int point) {
    int type = Character.getType(point);
    return type == Character.FORMAT
        || type == Character.SURROGATE
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR;
  }
}
