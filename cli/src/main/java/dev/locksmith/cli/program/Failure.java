package dev.locksmith.cli.program;

import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.support.Text;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Ends a command with one line for the user and an exit status. */
public final class Failure extends RuntimeException {
  private final int status;

  public Failure(int status, String message) {
    super(message);
    this.status = status;
  }

  public Failure(int status, String message, Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  /** Makes a failure for a wrong argument or setting. */
  public static Failure usage(String message) {
    return new Failure(ExitStatus.USAGE, message);
  }

  /** Gives any exception its words and its status. */
  public static Failure of(Exception cause) {
    String message = String.valueOf(cause.getMessage());
    if (cause instanceof Failure failure) {
      return failure;
    } else if (cause instanceof UnmatchedArgumentException typo && typo.isUnknownOption()) {
      return usage(describeUnknownOption(typo));
    } else if (cause instanceof ParameterException) {
      // The parser quotes what it did not expect, which may be a URI with a password.
      return usage(message.replaceAll("(?s)://.*", "://...'") + " (see --help)");
    } else if (cause instanceof IllegalArgumentException) {
      return usage(message);
    } else if (cause instanceof LockLostException) {
      return new Failure(ExitStatus.LOST, message);
    } else if (cause instanceof LockException || cause instanceof UncheckedIOException) {
      return new Failure(ExitStatus.UNAVAILABLE, message);
    }
    return new Failure(ExitStatus.INTERNAL, "internal error: " + cause);
  }

  private static String describeUnknownOption(UnmatchedArgumentException typo) {
    // A value that is joined to the option may hold a password.
    String option = typo.getUnmatched().get(0).replaceFirst("(?s)[=:].*", "");
    List<String> similar = typo.getSuggestions();
    return "unknown option "
        + Text.quoted(option)
        + (similar.isEmpty() ? " (see --help)" : "; try " + String.join(" or ", similar));
  }

  public int status() {
    return status;
  }

  /** Returns the message as one line that cannot drive a terminal. */
  public String line() {
    return Text.printable(String.valueOf(getMessage()).strip().replaceAll("\\s*\n\\s*", " "));
  }
}
