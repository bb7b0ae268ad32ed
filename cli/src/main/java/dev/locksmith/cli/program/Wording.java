package dev.locksmith.cli.program;

import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** How every command words the same things. */
public final class Wording {
  private Wording() {}

  /** Names a mode, a state or an outcome. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Gives a moment to the second, with the zone's offset. */
  public static String local(Instant time, ZoneId zone) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
        time.truncatedTo(ChronoUnit.SECONDS).atZone(zone));
  }

  /** Gives a derived name's stem with an ellipsis in place of a long name's hash. */
  public static String readableStem(String stem) {
    return Text.printable(DerivedNames.isHashed(stem) ? DerivedNames.keptOf(stem) + "…" : stem);
  }

  /** Says why a new file could not be made. The JDK's message for these is only the path. */
  public static String whyNotWritten(IOException failure) {
    if (failure instanceof FileAlreadyExistsException) {
      return "it exists, and nothing is overwritten";
    }
    if (failure instanceof NoSuchFileException) {
      return "its folder does not exist";
    }
    return failure instanceof AccessDeniedException
        ? "permission denied"
        : String.valueOf(failure.getMessage());
  }
}
