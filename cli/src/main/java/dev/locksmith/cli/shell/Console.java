package dev.locksmith.cli.shell;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Where the shell's lines come from and go to: a terminal, or plain streams. */
interface Console extends AutoCloseable {
  /** How a line should stand out, where colour is wanted. */
  enum Tone {
    PLAIN,
    GOOD,
    BAD
  }

  /** Returns the next command, or nothing at the end of input. */
  Optional<String> readCommand() throws IOException;

  /** Asks for one line, offering the choices. The answer is empty if the user backs out. */
  String ask(String question, List<String> choices) throws IOException;

  /** Prints a line of printable text. Any thread may call it, also while a line is being typed. */
  void print(Tone tone, String line);

  /** Prints why a command failed. */
  void complain(String line);

  @Override
  void close() throws IOException;
}
