package dev.locksmith.engine.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.Text;

/**
 * What one client puts before every name. It is added where a caller gives a name, and removed
 * where a caller gets one. So markers, permits and jobs' records hold whole names, and mean the
 * same to a client without a prefix.
 */
public final class NamePrefix {
  public static final NamePrefix NONE = new NamePrefix("");

  /** No prefix may contain this, so none is the start of another. */
  private static final String SEPARATOR = "/";

  private final String start;

  private NamePrefix(String start) {
    this.start = start;
  }

  /** Refuses a stray space or line end, which would silently make another environment. */
  public static NamePrefix of(String text) {
    if (text.isEmpty()) {
      return NONE;
    }
    if (!text.matches("[A-Za-z0-9._:-]{1,64}/?")) {
      throw new IllegalArgumentException(
          "the prefix %s must be 1 to 64 of A-Z, a-z, 0-9 and . _ : -"
              .formatted(Text.quoted(text)));
    }
    return new NamePrefix(text.endsWith(SEPARATOR) ? text : text + SEPARATOR);
  }

  /** Returns the whole name of a lock or a job that is to be taken. */
  public String forTaking(String name) {
    String whole = DerivedNames.checkedForUser(forLooking(name));
    // A shortened name could lose the end of its prefix, and show in another environment.
    if (!start.isEmpty() && whole.getBytes(UTF_8).length > DerivedNames.LONGEST_STEM_BYTES) {
      throw new IllegalArgumentException(
          "a name and its prefix must not exceed 190 bytes of UTF-8");
    }
    return whole;
  }

  /** Returns the whole name of any lock or job, a derived one included. */
  public String forLooking(String name) {
    Text.checked("a lock name", name);
    return start.isEmpty() ? name : Text.checked("a name with its prefix", start + name);
  }

  /** Returns how those whole names start whose callers' names start with the text. */
  public String forListing(String text) {
    return text.isEmpty() ? start : forLooking(Text.checked("a prefix", text));
  }

  /** Adds the prefix to a text that need not be a name, such as that of a set of locks. */
  public String before(String text) {
    return start + text;
  }

  /** Returns a whole name of this client's as its caller gave it. */
  public String shown(String whole) {
    return whole.substring(start.length());
  }
}
