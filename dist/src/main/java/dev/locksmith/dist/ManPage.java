package dev.locksmith.dist;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/**
 * A command and its subcommands as one page of roff. Picocli's own generator writes AsciiDoc, which
 * would bring a Ruby runtime into every build.
 */
final class ManPage {
  private final StringBuilder page = new StringBuilder();

  private ManPage() {}

  static String of(CommandSpec command, String version, List<String> allCommands) {
    return new ManPage().write(command, version, allCommands);
  }

  private String write(CommandSpec command, String version, List<String> allCommands) {
    String title = command.name().toUpperCase(Locale.ROOT);
    line(".TH %s 1 \"\" \"Locksmith %s\" \"Locksmith Manual\"".formatted(title, version));
    // An option that is hyphenated at the end of a line cannot be copied or searched for.
    line(".nh\n.ad l\n.SH NAME");
    String firstSentence = command.usageMessage().description()[0].split("\\.( |$)", 2)[0];
    prose(command.name() + " - " + firstSentence);
    line(".SH SYNOPSIS");
    synopsis(command);
    line(".SH DESCRIPTION");
    prose(command.usageMessage().description());
    line(".SH OPTIONS");
    details(command);
    if (!command.subcommands().isEmpty()) {
      line(".SH COMMANDS");
      subcommands(command);
    }
    line(".SH SEE ALSO");
    line(
        allCommands.stream()
            .filter(name -> !name.equals(command.name()))
            .map(name -> bold(name) + "(1)")
            .collect(joining(", ")));
    return page.toString();
  }

  private void subcommands(CommandSpec parent) {
    for (var subcommand : parent.subcommands().values()) {
      CommandSpec command = subcommand.getCommandSpec();
      line(".SS " + escaped(command.qualifiedName()));
      synopsis(command);
      line(".PP");
      prose(command.usageMessage().description());
      details(command);
      subcommands(command);
    }
  }

  private void synopsis(CommandSpec command) {
    command.usageMessage().abbreviateSynopsis(true);
    String synopsis = new Help(command, Help.defaultColorScheme(Help.Ansi.OFF)).synopsis(0);
    verbatim(synopsis.replaceAll("(?m)^ +", ""));
  }

  private void details(CommandSpec command) {
    command.positionalParameters().stream()
        .filter(parameter -> !parameter.hidden())
        .forEach(parameter -> item(italic(parameter.paramLabel()), parameter.description()));
    command.options().stream()
        .filter(option -> !option.hidden() && !option.inherited())
        .forEach(option -> item(label(option), option.description()));
    UsageMessageSpec usage = command.usageMessage();
    if (!usage.exitCodeList().isEmpty()) {
      line(".PP\nExit status:");
      usage.exitCodeList().forEach((status, meaning) -> item(bold(status), meaning));
    }
    if (usage.footer().length > 0) {
      line(".PP");
      verbatim(String.join("\n", usage.footer()).formatted());
    }
  }

  private static String label(OptionSpec option) {
    String names = Stream.of(option.names()).map(ManPage::bold).collect(joining(", "));
    if (option.arity().max() == 0) {
      return names;
    }
    String value = italic(option.paramLabel());
    return names + (option.arity().min() == 0 ? "[=" + value + "]" : " " + value);
  }

  private void item(String label, String... description) {
    line(".TP\n" + label);
    prose(description);
  }

  /** Takes picocli's texts, which are format strings. */
  private void prose(String... paragraphs) {
    line(
        Stream.of(paragraphs)
            .flatMap(paragraph -> paragraph.formatted().lines())
            .map(ManPage::escaped)
            .collect(joining("\n.br\n")));
  }

  private void verbatim(String text) {
    line(".nf");
    text.strip().lines().map(ManPage::escaped).forEach(this::line);
    line(".fi");
  }

  private void line(String roff) {
    page.append(roff).append('\n');
  }

  private static String bold(String text) {
    return "\\fB" + escaped(text) + "\\fR";
  }

  private static String italic(String text) {
    return "\\fI" + escaped(text) + "\\fR";
  }

  /** Keeps roff from reading text as a request, and from setting ASCII as typographer's signs. */
  private static String escaped(String text) {
    return text.replace("\\", "\\e")
        .replace("-", "\\-")
        .replace("'", "\\(aq")
        .replace("~", "\\(ti")
        .replaceFirst("^\\.", "\\\\&.");
  }
}
