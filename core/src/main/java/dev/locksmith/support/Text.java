package dev.locksmith.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.IntStream;

/** Users' text: what may be a name, and how to put any text into a message or a key. */
public final class Text {
  private static final int MOST_NAME_BYTES = 254;

  private Text() {}

  /**
   * Returns the text if it can be a lock's name or an owner.
   *
   * @param what how the message should call it, such as "a lock name"
   * @throws IllegalArgumentException unless it is well formed, and 1 to 254 bytes in UTF-8
   */
  public static String checked(String what, String text) {
    return checked(what, text, MOST_NAME_BYTES);
  }

  /** Like {@link #checked(String, String)}, with another limit. */
  public static String checked(String what, String text, int mostBytes) {
    int bytes = 0;
    for (int i = 0; i < text.length() && bytes <= mostBytes; ) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw new IllegalArgumentException(what + " must be well-formed text");
      }
      bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
      i += Character.charCount(point);
    }
    if (bytes == 0 || bytes > mostBytes) {
      throw new IllegalArgumentException(what + " must be 1 to " + mostBytes + " bytes of UTF-8");
    }
    return text;
  }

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

  /** Returns {@linkplain #printable printable} text in quotes. */
  public static String quoted(String text) {
    return '"' + printable(text) + '"';
  }

  /** Returns the SHA-256 of its UTF-8 in lower-case hex, for a store that cannot take any name. */
  public static String sha256(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  /** Counts the letters to add, drop or replace to make one text of the other. */
  public static int editsBetween(String from, String to) {
    int[] above = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int[] row = new int[above.length];
      row[0] = i + 1;
      for (int j = 0; j < to.length(); j++) {
        int replacing = above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        row[j + 1] = Math.min(replacing, Math.min(above[j + 1], row[j]) + 1);
      }
      above = row;
    }
    return above[to.length()];
  }

  private static boolean isInvisible(int point) {
    int type = Character.getType(point);
    return type == Character.FORMAT
        || type == Character.SURROGATE
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR;
  }
}
