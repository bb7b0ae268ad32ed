package dev.locksmith.server.node;

import dev.locksmith.support.DerivedNames;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finds the lock that a permit or a marker belongs to, for one client. docs/formats.md gives their
 * forms.
 *
 * <p>They keep only the start of a long name, and its hash. A longer prefix than that start cannot
 * tell one client's from another's, so the name itself must have been seen. Clients send it first:
 * they take a lock before its marker, and look it up before they evict it.
 */
final class NameOrigins {
  private static final int MOST_BYTES_PER_CHAR = 3;
  private static final int MOST_REMEMBERED = 16_384;

  /** Long names by their stems, the least recently used first. */
  private final Map<String, String> longNames = new LinkedHashMap<>(16, 0.75f, true);

  /** Says whether the name may need {@link #remember}, without reading it. */
  static boolean mayBeLong(String name) {
    return name.length() * MOST_BYTES_PER_CHAR > DerivedNames.LONGEST_STEM_BYTES;
  }

  void remember(String name) {
    String stem = DerivedNames.stem(name);
    if (!stem.equals(name)) {
      longNames.put(stem, name);
      if (longNames.size() > MOST_REMEMBERED) {
        longNames.remove(longNames.keySet().iterator().next());
      }
    }
  }

  /** Returns the name behind a hashed stem, or as much of its start as is certain. */
  String behind(String hashedStem) {
    return longNames.getOrDefault(hashedStem, DerivedNames.keptOf(hashedStem));
  }
}
