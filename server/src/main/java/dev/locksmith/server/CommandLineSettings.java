package dev.locksmith.server;

import dev.locksmith.server.config.Setting;
import dev.locksmith.support.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The server's flags, one for each variable, and its help. */
public final class CommandLineSettings {
  private static final int SHORT_NAME = 4;

  private CommandLineSettings() {}

  /** Describes the command, also for its man page and completions. */
  public static CommandSpec spec() {
    CommandSpec spec =
        CommandSpec.create()
            .name("locksmith")
            .version("locksmith " + Main.class.getPackage().getImplementationVersion())
            .interpolateVariables(false);
    // The names of picocli's standard pair are variables, so they cannot serve here.
    spec.addOption(
        OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this help.").build());
    spec.addOption(
        OptionSpec.builder("-V", "--version")
            .versionHelp(true)
            .description("Show the version.")
            .build());
    spec.usageMessage()
        .customSynopsis("locksmith [OPTION]...", "       " + RestoreCommand.SYNOPSIS)
        .description("Runs the lock server. Each option is also a variable; the option wins.")
        .sortOptions(false)
        .width(100);
    for (Setting setting : Setting.values()) {
      String byDefault = setting.defaultValue();
      OptionSpec.Builder option =
          OptionSpec.builder(setting.flag())
              .type(String.class)
              .paramLabel("VALUE")
              .description(
                  setting.variable() + (byDefault.isEmpty() ? "" : " (default: " + byDefault + ")"),
                  setting.description());
      if (byDefault.equals("true") || byDefault.equals("false")) {
        option.arity("0..1").fallbackValue("true").paramLabel("true|false");
      }
      spec.addOption(option.build());
    }
    return spec.addSubcommand(RestoreCommand.NAME, RestoreCommand.spec());
  }

  /**
   * Returns the variables with the flags laid over them, or nothing if help was asked for and
   * shown.
   *
   * @throws IllegalArgumentException if a flag is unknown or lacks its value
   */
  static Optional<Map<String, String>> merge(Map<String, String> variables, String[] arguments) {
    Map<String, String> merged = new HashMap<>(variables);
    merged.entrySet().removeIf(CommandLineSettings::isServiceLink);
    merged.keySet().forEach(CommandLineSettings::refuseIfMisspelt);
    if (arguments.length == 0) {
      return Optional.of(merged);
    }
    if (!arguments[0].startsWith("-")) {
      throw new IllegalArgumentException(
          "unknown command %s: locksmith alone starts the server, and locksmithctl is its client"
              .formatted(Text.quoted(arguments[0])));
    }
    ParseResult flags = parse(spec(), arguments, "locksmith");
    if (flags.hasSubcommand()) {
      throw new IllegalArgumentException("options go after restore: " + RestoreCommand.SYNOPSIS);
    }
    if (CommandLine.printHelpIfRequested(flags)) {
      return Optional.empty();
    }
    for (Setting setting : Setting.values()) {
      if (flags.hasMatchedOption(setting.flag())) {
        merged.put(setting.variable(), flags.matchedOptionValue(setting.flag(), ""));
      }
    }
    return Optional.of(merged);
  }

  static ParseResult parse(CommandSpec spec, String[] arguments, String command) {
    try {
      return new CommandLine(spec).setExpandAtFiles(false).parseArgs(arguments);
    } catch (CommandLine.ParameterException e) {
      throw new IllegalArgumentException(e.getMessage() + "; see " + command + " --help", e);
    }
  }

  /**
   * A misspelt setting would leave the port open to all, or make three sole servers of a cluster.
   * Other variables pass, since the commands and Kubernetes have many that start as ours do.
   */
  private static void refuseIfMisspelt(String variable) {
    String upper = variable.toUpperCase(Locale.ROOT);
    if (!upper.startsWith("LOCK")) {
      return;
    }
    Setting nearest =
        Collections.min(
            List.of(Setting.values()),
            Comparator.comparingInt(setting -> Text.editsBetween(upper, setting.variable())));
    // Two edits make another word of a short name, as HOST is of PORT.
    int slips = nearest.name().length() > SHORT_NAME ? 2 : 1;
    if (!variable.equals(nearest.variable())
        && Text.editsBetween(upper, nearest.variable()) <= slips) {
      throw new IllegalArgumentException(
          "%s is no setting: write %s, or unset it".formatted(variable, nearest.variable()));
    }
  }

  /**
   * Kubernetes sets {@code NAME_PORT=tcp://address:port} in every pod beside a Service, so one
   * called locksmith or locksmith-http sets one of ours. That port need not be the pod's own.
   */
  private static boolean isServiceLink(Map.Entry<String, String> variable) {
    return variable.getKey().endsWith("_PORT")
        && variable.getValue().matches("(tcp|udp|sctp)://\\S+:\\d+");
  }
}
