package dev.locksmith.jdbc;

import java.util.regex.Pattern;

/** The lock table's name. Only lower case is taken, since servers disagree on folding it. */
record TableName(String text) {
  static final String DEFAULT = "locksmith_locks";

  private static final Pattern FORM = Pattern.compile("([a-z0-9_]{1,63}\\.)?[a-z0-9_]{1,63}");

  TableName {
    if (!FORM.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "the table must be name or schema.name, each 1 to 63 of a-z, 0-9 and _");
    }
  }

  String quoted(String quote) {
    return quote + text.replace(".", quote + "." + quote) + quote;
  }

  /** Returns an empty string if there is none. */
  String schema() {
    return text.substring(0, Math.max(0, text.indexOf('.')));
  }

  String unqualified() {
    return text.substring(text.indexOf('.') + 1);
  }
}
