package dev.locksmith.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The start of the names that the engine makes from a user's. Stored locks depend on its form. */
final class DerivedNames {
  /** Leaves room in a name's 254 bytes for the longest suffix. */
  private static final int LONGEST_STEM_BYTES = 190;

  private static final int KEPT_CODE_POINTS = 30;

  private DerivedNames() {}

  static String stem(String name) {
    byte[] bytes = name.getBytes(UTF_8);
    if (bytes.length <= LONGEST_STEM_BYTES) {
      return name;
    }
    try {
      String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
      return name.substring(0, name.offsetByCodePoints(0, KEPT_CODE_POINTS)) + "~" + hash;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
