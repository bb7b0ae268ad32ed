package dev.locksmith.cli.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Carries arguments and variables, which are bytes, in strings without loss.
 *
 * <p>They are read as UTF-8 in every locale. In one that is not UTF-8, each byte above 127 becomes
 * a lone surrogate: it reaches a job unchanged, and is refused in a lock's name.
 */
public final class OsStrings {
  private static final int RAW_BYTE = 0xDC00;

  private OsStrings() {}

  /** Returns each string that a NUL ends, and last whatever follows the final NUL. */
  public static List<String> split(byte[] bytes) {
    List<String> strings = new ArrayList<>();
    int start = 0;
    for (int end = 0; end <= bytes.length; end++) {
      if (end == bytes.length || bytes[end] == 0) {
        strings.add(decode(Arrays.copyOfRange(bytes, start, end)));
        start = end + 1;
      }
    }
    return strings;
  }

  /** Returns the bytes that a string came from. */
  public static byte[] encode(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      if (point < 0x80 || (point & ~0xFF) == RAW_BYTE) {
        bytes.write(point);
      } else {
        bytes.writeBytes(Character.toString(point).getBytes(UTF_8));
      }
      i += Character.charCount(point);
    }
    return bytes.toByteArray();
  }

  /** Says whether the string came from valid UTF-8. */
  public static boolean isText(String text) {
    return Arrays.equals(encode(text), text.getBytes(UTF_8));
  }

  private static String decode(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (Arrays.equals(text.getBytes(UTF_8), bytes)) {
      return text;
    }
    StringBuilder raw = new StringBuilder();
    for (byte each : bytes) {
      raw.append((char) (each < 0 ? RAW_BYTE | (each & 0xFF) : each));
    }
    return raw.toString();
  }
}
