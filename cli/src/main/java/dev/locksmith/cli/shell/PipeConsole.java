package dev.locksmith.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Optional;

/** Commands from a pipe or a file: no banner, prompt or colour. */
final class PipeConsole implements Console {
  private static final int LONGEST_LINE = 4096;

  private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));

  @Override
  public Optional<String> readCommand() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        if (line.isEmpty()) {
          return Optional.empty();
        }
        break;
      }
      if (line.append((char) next).length() > LONGEST_LINE) {
        throw Failure.usage("a line of input is longer than " + LONGEST_LINE + " characters");
      }
    }
    return Optional.of(line.toString().replaceFirst("^\uFEFF", ""));
  }

  @Override
  public String ask(String question, List<String> choices) throws IOException {
    return readCommand().orElse("");
  }

  @Override
  public void print(Tone tone, String line) {
    Program.OUT.println(line);
  }

  @Override
  public void complain(String line) {
    Program.tell(line);
  }

  @Override
  public void close() {}
}
