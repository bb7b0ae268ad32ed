package dev.locksmith.cli.program;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ScopeType;

/**
 * Describes a command to picocli without annotations, for the commands that run jobs: reading
 * annotations takes a fifth of a whole run.
 */
public final class Syntax {
  private final CommandSpec command;

  /** Starts to describe the command that does this work. */
  public Syntax(Callable<Integer> work, String description) {
    command = CommandSpec.wrapWithoutInspection(work);
    command.usageMessage().description(description).sortOptions(false);
  }

  /** Starts to describe a whole program, with --help for each subcommand too, and --version. */
  public static Syntax ofProgram(String name, Callable<Integer> work, String description) {
    Syntax syntax = new Syntax(work, description);
    String version = Syntax.class.getPackage().getImplementationVersion();
    syntax.command.name(name).version(name + " " + version);
    syntax.add(OptionSpec.builder("-h", "--help").usageHelp(true), "Show this help.", true);
    syntax.add(OptionSpec.builder("--version").versionHelp(true), "Show the version.", false);
    return syntax;
  }

  /** Returns picocli's model, to give to a parser or to add to its help. */
  public CommandSpec spec() {
    return command;
  }

  /** Adds an option with a value, given as in the help: {@code "-b --backend URI"}. */
  public Option option(String namesAndLabel, String description) {
    return new Option(add(withValue(namesAndLabel), description, false));
  }

  /** Adds an option without a value. Its text is present if it was given. */
  public Option flag(String name, String description) {
    // With any other type, picocli takes the next word as its value.
    return new Option(
        add(OptionSpec.builder(name).type(Boolean.class).arity("0"), description, false));
  }

  /** Adds an option that also counts after a subcommand. */
  public Option sharedOption(String namesAndLabel, String description) {
    return new Option(add(withValue(namesAndLabel), description, true));
  }

  /** Lets the command take any number of words that are not options. */
  public Syntax takingWords(String synopsis) {
    command.usageMessage().customSynopsis(synopsis);
    command.addPositional(
        PositionalParamSpec.builder().type(String[].class).arity("0..*").hidden(true).build());
    return this;
  }

  /** Returns those words, once the arguments are parsed. */
  public List<String> words() {
    String[] words = command.positionalParameters().get(0).getValue();
    return words == null ? List.of() : List.of(words);
  }

  private static OptionSpec.Builder withValue(String namesAndLabel) {
    int label = namesAndLabel.lastIndexOf(' ');
    return OptionSpec.builder(namesAndLabel.substring(0, label).split(" ", -1))
        .type(String.class)
        .paramLabel(namesAndLabel.substring(label + 1));
  }

  private OptionSpec add(OptionSpec.Builder builder, String description, boolean shared) {
    OptionSpec option =
        builder
            .description(description)
            .scopeType(shared ? ScopeType.INHERIT : ScopeType.LOCAL)
            .build();
    command.addOption(option);
    return option;
  }

  /** An option, whose value can be read once the arguments are parsed. */
  public static final class Option {
    private final OptionSpec spec;

    private Option(OptionSpec spec) {
      this.spec = spec;
    }

    /** Returns the value, if the option was given. */
    public Optional<String> text() {
      return Optional.<Object>ofNullable(spec.getValue()).map(Object::toString);
    }

    /**
     * Converts the value. An {@link IllegalArgumentException} from that gains the option's name.
     */
    public <T> Optional<T> as(Function<String, T> convert) {
      try {
        return text().map(convert);
      } catch (IllegalArgumentException e) {
        throw Failure.usage(spec.longestName() + ": " + e.getMessage());
      }
    }
  }
}
