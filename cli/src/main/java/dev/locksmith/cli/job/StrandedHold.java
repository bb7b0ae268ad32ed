package dev.locksmith.cli.job;

import dev.locksmith.Locks;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Text;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;

/**
 * A timed hold that was sent for a job that never ran. The engine undoes it when the store is back,
 * but a wrapper may have to exit before that, and every host would then skip the job.
 *
 * @param uri the backend's, which may hold a password
 * @param prefix that of its names, or empty
 */
public record StrandedHold(String uri, String prefix, String name) {
  /** How the engine tells of one, in an exception or in its log. */
  private static final String MAY_STAND = "a timed hold may stand";

  static boolean isMentionedIn(String message) {
    return message.contains(MAY_STAND);
  }

  static String withoutMention(String message) {
    return message.replaceFirst("; " + MAY_STAND + ".*", "");
  }

  /** Gives the engine its last chance to undo a hold, and says whether one is left. */
  static boolean isLeftByClosing(Locks locks) {
    AtomicBoolean left = new AtomicBoolean();
    // An interrupted acquire has no message, so the engine's warning at closing is the only word.
    Logger log = Logger.getLogger("dev.locksmith");
    log.setFilter(
        record -> {
          left.compareAndSet(false, isMentionedIn(record.getMessage()));
          return true;
        });
    try {
      locks.close();
    } finally {
      log.setFilter(null);
    }
    return left.get();
  }

  /** Adds the remedy to why the job did not run, in place of the engine's own. */
  String explain(String cause) {
    return "%s; %s on lock %s. Unless another host runs the job, end it with: %s"
        .formatted(withoutMention(cause), MAY_STAND, Text.quoted(name), evictCommand());
  }

  private String evictCommand() {
    StoreUri parsed = StoreUri.parse(uri);
    // A lock server's options only name files. Any other's may be passwords.
    boolean showable = parsed.toString().equals(uri) || parsed.scheme().startsWith("locksmith");
    return "locksmithctl evict -b %s %s%s%s"
        .formatted(
            showable ? forShell(uri) : "THIS_JOBS_URI",
            prefix.isEmpty() ? "" : "--prefix=" + forShell(prefix) + " ",
            name.startsWith("-") ? "-- " : "",
            forShell(name));
  }

  private static String forShell(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  @Override
  public String toString() {
    return "StrandedHold[" + Text.quoted(name) + "]";
  }
}
