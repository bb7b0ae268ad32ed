package dev.locksmith.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.OsStrings;
import dev.locksmith.support.Text;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Finds out beforehand whether a command can start. Afterwards, a status of 126 or 127 could as
 * well come from a job that did half of its work, and that one must keep its timed hold.
 */
final class Executable {
  private static final int LONGEST_FIRST_LINE = 256;

  private Executable() {}

  /**
   * Searches as execvp does, and throws a {@link Failure} with the shell's status if it would fail.
   */
  static void require(String command, String searchPath) {
    boolean exists = false;
    for (String folder : command.contains("/") ? new String[] {""} : searchPath.split(":", -1)) {
      String path = folder.isEmpty() ? command : folder + "/" + command;
      if (!OsStrings.isText(path)) {
        // Java cannot name this file, so it is left to the attempt itself.
        return;
      }
      File file = new File(path);
      if (file.isFile() && file.canExecute()) {
        requireInterpreter(command, file);
        return;
      }
      exists |= !command.isEmpty() && file.exists();
    }
    throw exists
        ? new Failure(ExitStatus.CANNOT_RUN, Text.quoted(command) + " is not an executable file")
        : new Failure(
            ExitStatus.NOT_FOUND,
            "command not found: " + Text.quoted(command) + remedyFor(command));
  }

  private static String remedyFor(String missing) {
    if (new File(missing).isFile()) {
      return "; for the file in this folder, put ./ before it";
    }
    return missing.contains(" ") ? "; for a shell's command line, put sh -c before it" : "";
  }

  private static void requireInterpreter(String command, File file) {
    String start;
    try (InputStream in = new FileInputStream(file)) {
      start = new String(in.readNBytes(LONGEST_FIRST_LINE), UTF_8);
    } catch (IOException executableButNotReadable) {
      return;
    }
    if (!start.startsWith("#!")) {
      return;
    }
    String interpreter = start.replaceFirst("(?s)#![ \t]*([^ \t\n]*).*", "$1");
    File program = new File(interpreter);
    if (!interpreter.isEmpty() && !program.canExecute()) {
      throw new Failure(
          program.exists() ? ExitStatus.CANNOT_RUN : ExitStatus.NOT_FOUND,
          Text.quoted(command)
              + " needs the interpreter "
              + Text.quoted(interpreter)
              + (interpreter.endsWith("\r")
                  ? ": it has Windows line endings"
                  : ", which cannot be run"));
    }
  }
}
