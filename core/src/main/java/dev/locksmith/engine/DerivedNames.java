package dev.locksmith.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.Text;

/** The start of the names that the engine makes from a user's. Stored locks depend on its form. */
final class DerivedNames {
  /** Leaves room in a name's 254 bytes for the longest suffix. */
  private static final int LONGEST_STEM_BYTES = 190;

  private static final int KEPT_CODE_POINTS = 30;

  private DerivedNames() {}

  static String stem(String name) {
    return name.getBytes(UTF_8).length <= LONGEST_STEM_BYTES
        ? name
        : name.substring(0, name.offsetByCodePoints(0, KEPT_CODE_POINTS)) + "~" + Text.sha256(name);
  }
}
