package dev.locksmith.cli;

import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.program.Syntax;
import dev.locksmith.cli.shell.Shell;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The {@code locksmithctl} command.
 *
 * <p>To add a subcommand, write a picocli {@code Callable<Integer>} that takes the {@link
 * BackendOption}, and name it in {@link #SUBCOMMANDS} and {@link #subcommand}. It may throw: {@link
 * Failure#of} gives each exception its line and its status.
 */
public final class Locksmithctl implements Callable<Integer> {
  private static final List<String> SUBCOMMANDS =
      List.of(
          "run", "acquire", "release", "list", "jobs", "evict", "check", "cluster", "secret", "ui",
          "serve");

  private final Syntax syntax =
      Syntax.ofProgram(
          "locksmithctl",
          this,
          "Runs jobs under locks, and looks after the locks. Alone, it opens a shell.");
  private final BackendOption backend = new BackendOption(syntax);

  private Locksmithctl() {}

  public static void main(String[] arguments) {
    ScheduleOptions.loadZoneIfAmong(arguments);
    Program.run("locksmithctl", arguments, given -> new Locksmithctl().execute(given));
  }

  private Object subcommand(String name, List<String> afterDashes) {
    return switch (name) {
      case "run" -> new RunCommand(backend, afterDashes).spec();
      case "acquire" -> new AcquireCommand(backend, afterDashes).spec();
      case "release" -> new ReleaseCommand(backend, afterDashes);
      case "list" -> new ListCommand(backend, afterDashes);
      case "jobs" -> new JobsCommand(backend, afterDashes, Program.OUT);
      case "evict" -> new EvictCommand(backend, afterDashes);
      case "check" -> new CheckCommand(backend);
      case "ui" -> new UiCommand(backend);
      case "serve" -> new ServeCommand(backend);
      case "cluster" -> new ClusterCommand(backend);
      case "secret" -> new SecretCommand();
      default -> throw new AssertionError(name);
    };
  }

  private int execute(List<String> arguments) throws Exception {
    // The parser never sees what follows "--", so nothing of a job's can be taken for ours.
    int dashes = arguments.indexOf("--");
    List<String> own = dashes < 0 ? arguments : arguments.subList(0, dashes);
    List<String> rest = arguments.subList(dashes < 0 ? own.size() : dashes + 1, arguments.size());
    String first = own.isEmpty() ? "" : own.get(0);
    if (first.equals("help")) {
      own = Stream.concat(own.stream().skip(1), Stream.of("--help")).toList();
    } else if (!SUBCOMMANDS.contains(first) && first.matches("\\w+")) {
      throw Failure.usage(
          "unknown command "
              + Text.quoted(first)
              + "; try "
              + String.join(", ", SUBCOMMANDS)
              + " or help");
    }

    // Describing a subcommand to the parser takes milliseconds, which every job would pay.
    List<String> named = SUBCOMMANDS.stream().filter(own::contains).toList();
    if (named.isEmpty() && !rest.isEmpty()) {
      throw Failure.usage("to run a job, write: locksmithctl run NAME -- COMMAND");
    }
    CommandLine parser = new CommandLine(syntax.spec());
    for (String name : named.isEmpty() ? SUBCOMMANDS : named) {
      parser.addSubcommand(name, subcommand(name, rest));
    }
    // A lock may have a subcommand's name.
    parser.setAllowSubcommandsAsOptionParameters(true);
    try {
      return Program.execute(parser, own);
    } catch (RuntimeException e) {
      throw backend.explain(e);
    }
  }

  /** Describes the command and all its subcommands, for its man page and completions. */
  public static CommandSpec spec() {
    Locksmithctl program = new Locksmithctl();
    CommandLine parser = new CommandLine(program.syntax.spec());
    SUBCOMMANDS.forEach(name -> parser.addSubcommand(name, program.subcommand(name, List.of())));
    return parser.getCommandSpec();
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    return Shell.run(backend.uri(), backend.builder());
  }
}
