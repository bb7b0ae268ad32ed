package dev.locksmith.cli.coolock;

import dev.locksmith.Locks;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.support.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** Everything that can be set both by an option and by a key in a config file. */
enum CoolockSetting {
  COORDINATION_BACKEND(
      "-b", "URI", "", "Where the lock lives. Required.", CoolockSetting::checkUri),
  LOCK("-l", "NAME", "coolock", "The lock's name.", LockNames::checkLockable),
  PREFIX(
      "",
      "NAME",
      System.getenv().getOrDefault("LOCKSMITH_PREFIX", ""),
      "Keep to this environment's locks, as $LOCKSMITH_PREFIX does.",
      CoolockSetting::checkPrefix),
  GUARD_TIME(
      "-g",
      "SECONDS",
      "30",
      "Keep the lock this long from the start.",
      CoolockSetting::checkSeconds),
  NODE(
      "-n",
      "NAME",
      "",
      "This host's name in listings. Default: host:pid.",
      CoolockSetting::checkNode),
  WAIT_TIMEOUT(
      "-w", "SECONDS", "0", "How long to wait for a busy lock.", CoolockSetting::checkSeconds),
  STOP_TIMEOUT(
      "",
      "TIME",
      "",
      "Kill the job this long after it is told to stop, or sooner if the lock ends.",
      Durations::parse),
  LOG_FILE("-f", "FILE", "/var/log/coolock.log", "The log.", CoolockSetting::checkPath),
  LOG_LEVEL("-v", "LEVEL", "info", "debug, info, warning, error or critical.", Log.Level::parse),
  LOG_MAX_SIZE(
      "-m", "BYTES", "20971520", "Rotate the log at this size.", text -> checkNumber(text, 18)),
  ROTATE_LOG_COPIES("-r", "COUNT", "5", "How many old logs to keep.", text -> checkNumber(text, 4));

  final String shortOption;
  final String label;
  final String byDefault;
  final String description;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a function without state.
  private final Consumer<String> check;

  CoolockSetting(
      String shortOption,
      String label,
      String byDefault,
      String description,
      Consumer<String> check) {
    this.shortOption = shortOption;
    this.label = label;
    this.byDefault = byDefault;
    this.description = description;
    this.check = check;
  }

  /** Finds a setting by its key, in any letter case, with dashes or underscores. */
  static Optional<CoolockSetting> forKey(String key) {
    String wanted = key.toLowerCase(Locale.ROOT).replace('_', '-');
    for (CoolockSetting setting : values()) {
      if (setting.keys().contains(wanted)) {
        return Optional.of(setting);
      }
    }
    return Optional.empty();
  }

  List<String> keys() {
    String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
    return this == COORDINATION_BACKEND ? List.of(key, "backend") : List.of(key);
  }

  /**
   * Returns the value if it is valid.
   *
   * @param origin what to put before the key in the message, such as the file and line
   */
  String checked(String value, String origin) {
    try {
      check.accept(value);
      return value;
    } catch (Failure | IllegalArgumentException e) {
      throw Failure.usage(origin + keys().get(0) + ": " + e.getMessage());
    }
  }

  private static void checkUri(String text) {
    var unused = Locks.builder(text);
  }

  private static void checkPrefix(String text) {
    var unused = Locks.builder("memory:").prefix(text);
  }

  private static void checkNode(String text) {
    var unused = Locks.builder("memory:").owner(text);
  }

  private static void checkPath(String text) {
    if (Path.of(text).toString().isEmpty()) {
      throw Failure.usage("it needs a file's name");
    }
  }

  private static void checkSeconds(String text) {
    checkNumber(text, 9);
  }

  private static void checkNumber(String text, int mostDigits) {
    if (!text.matches("\\+?\\d{1," + mostDigits + "}")) {
      throw Failure.usage(
          Text.quoted(text) + " is not a whole number from 0 to " + "9".repeat(mostDigits));
    }
  }
}
