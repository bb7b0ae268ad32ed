package dev.locksmith.cli;

import dev.locksmith.Schedule;
import dev.locksmith.cli.job.ScheduledRun;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Syntax;
import dev.locksmith.cli.program.Syntax.Option;
import dev.locksmith.cron.Crontab;
import dev.locksmith.support.Daemons;
import dev.locksmith.support.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The options that make a run a scheduled one. */
final class ScheduleOptions {
  private static final int MONTHS_A_YEAR = 12;

  private final Option oncePer;
  private final Option cron;
  private final Option zone;
  private final Option retries;
  private final Option retryDelay;

  ScheduleOptions(Syntax run) {
    oncePer =
        run.option(
            "--once-per PERIOD",
            "Run once in each such period, across all hosts: 5m, 6h, 1d, 1w, 1mo, 3mo, 1y.");
    cron =
        run.option(
            "--cron EXPRESSION", "Run once for each time that this names, across all hosts.");
    zone =
        run.option(
            "--zone ZONE", "The job's time zone. Default: that in its record, else this host's.");
    retries =
        run.option(
            "--retries N",
            "Try up to N more times in this period, on any host, until it succeeds.");
    retryDelay = run.option("--retry-delay TIME", "The least time between attempts. Default: 10s.");
  }

  /** Java takes milliseconds over its first zone, which an idle core can spend during parsing. */
  static void loadZoneIfAmong(String[] arguments) {
    for (String argument : arguments) {
      if (argument.startsWith("--once-per") || argument.startsWith("--cron")) {
        Daemons.start(
            "zone",
            () -> {
              var unused = ZoneId.systemDefault();
            });
        return;
      }
    }
  }

  /** Says whether {@code --cron} got what is left of an expression that the shell has split. */
  boolean hasCronOfOneField() {
    return cron.text().filter(text -> text.matches("[^@\\s]+")).isPresent();
  }

  /**
   * Reads the options, and gives nothing for a plain run.
   *
   * @param patience the value of {@code --wait}, if it was given
   */
  Optional<ScheduledRun.Wishes> read(@Nullable Duration patience) {
    if (retryDelay.text().isPresent() && retries.text().isEmpty()) {
      throw Failure.usage("--retry-delay needs --retries");
    }
    if (oncePer.text().isPresent() && cron.text().isPresent()) {
      throw Failure.usage("--once-per and --cron exclude each other");
    }
    if (oncePer.text().isEmpty() && cron.text().isEmpty()) {
      if (zone.text().isPresent() || retries.text().isPresent()) {
        String needy = zone.text().isPresent() ? "--zone" : "--retries";
        throw Failure.usage(needy + " needs --once-per or --cron");
      }
      return Optional.empty();
    }
    Optional<Schedule> schedule =
        cron.text().isPresent()
            ? cron.as(Crontab::schedule)
            : oncePer.as(ScheduleOptions::parsePeriod);
    return Optional.of(
        new ScheduledRun.Wishes(
            schedule.orElseThrow(),
            zone.as(ScheduleOptions::parseZone).orElse(null),
            retries.as(ScheduleOptions::parseRetries).orElse(0),
            retryDelay.as(Durations::parse).orElse(null),
            patience));
  }

  static Schedule parsePeriod(String text) {
    // Both 1y6mo and P1Y6M become 1y6mo.
    String calendar = text.toLowerCase(Locale.ROOT);
    if (calendar.startsWith("p")) {
      calendar = calendar.substring(1).replaceFirst("m$", "mo");
    }
    Matcher parts =
        Pattern.compile("(\\d{1,6})w|(?:(\\d{1,6})y)?(?:(\\d{1,6})mo)?").matcher(calendar);
    if (calendar.isEmpty() || !parts.matches()) {
      return Schedule.every(parseLength(text));
    }
    return parts.group(1) != null
        ? Schedule.everyWeeks(count(parts.group(1)))
        : Schedule.everyMonths(count(parts.group(2)) * MONTHS_A_YEAR + count(parts.group(3)));
  }

  private static int count(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static Duration parseLength(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          Text.quoted(text) + " is not a period such as 5m, 6h, 1d, 1w, 1mo or 1y", e);
    }
  }

  private static int parseRetries(String text) {
    if (!text.matches("\\d{1,2}|100")) {
      throw new IllegalArgumentException("a job has 0 to 100 retries");
    }
    return Integer.parseInt(text);
  }

  private static ZoneId parseZone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          Text.quoted(text) + " is not a time zone such as Europe/Berlin, UTC or +02:00", e);
    }
  }
}
