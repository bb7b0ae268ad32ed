package dev.locksmith.dist;

import dev.locksmith.cli.Locksmithctl;
import dev.locksmith.cli.coolock.Coolock;
import dev.locksmith.server.CommandLineSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Writes each command's man page and bash completion. */
final class WriteManuals {
  private WriteManuals() {}

  /** Takes the distribution's {@code share} folder and its version. */
  public static void main(String[] arguments) throws IOException {
    Path pages = Files.createDirectories(Path.of(arguments[0], "man/man1"));
    Path completions =
        Files.createDirectories(Path.of(arguments[0], "bash-completion/completions"));
    List<CommandSpec> commands =
        List.of(CommandLineSettings.spec(), Locksmithctl.spec(), Coolock.spec());
    List<String> names = commands.stream().map(CommandSpec::name).toList();
    for (CommandSpec command : commands) {
      String name = command.name();
      Files.writeString(
          completions.resolve(name), AutoComplete.bash(name, new CommandLine(command)));
      Files.writeString(pages.resolve(name + ".1"), ManPage.of(command, arguments[1], names));
    }
  }
}
