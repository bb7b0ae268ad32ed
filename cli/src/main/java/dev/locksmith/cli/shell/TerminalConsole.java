package dev.locksmith.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;

/** Line editing, history, completion and colour on a terminal. */
final class TerminalConsole implements Console {
  private final boolean colour = System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
  private final Terminal terminal;
  private final LineReader commands;
  private volatile LineReader active;

  /**
   * Takes over the terminal.
   *
   * @param completions gives the words that may follow the words typed so far
   */
  TerminalConsole(Function<List<String>, List<String>> completions) throws IOException {
    // Through stty: the other providers unpack a native library, which a host may not allow.
    terminal =
        TerminalBuilder.builder().provider("exec").graphemeCluster(false).encoding(UTF_8).build();
    commands = reader(completions);
    active = commands;
  }

  void showBanner(List<String> lines) {
    int width = lines.stream().mapToInt(String::length).max().orElse(0);
    print(Tone.PLAIN, "┌" + "─".repeat(width + 2) + "┐");
    for (String line : lines) {
      print(Tone.PLAIN, "│ " + line + " ".repeat(width - line.length()) + " │");
    }
    print(Tone.PLAIN, "└" + "─".repeat(width + 2) + "┘");
  }

  @Override
  public Optional<String> readCommand() {
    return read(commands, painted(AttributedStyle.CYAN, "locksmith>") + " ");
  }

  @Override
  public String ask(String question, List<String> choices) {
    LineReader picker = reader(typed -> choices);
    // As history, the choices come up under the arrow keys.
    choices.forEach(picker.getHistory()::add);
    return read(picker, question + " ").orElse("");
  }

  @Override
  public void print(Tone tone, String line) {
    active.printAbove(
        switch (tone) {
          case PLAIN -> line;
          case GOOD -> painted(AttributedStyle.GREEN, line);
          case BAD -> painted(AttributedStyle.RED, line);
        });
  }

  @Override
  public void complain(String line) {
    print(Tone.BAD, line);
  }

  @Override
  public void close() throws IOException {
    terminal.close();
  }

  private Optional<String> read(LineReader reader, String prompt) {
    active = reader;
    try {
      return Optional.of(reader.readLine(prompt));
    } catch (UserInterruptException ctrlC) {
      return Optional.of("");
    } catch (EndOfFileException ctrlD) {
      return Optional.empty();
    }
  }

  private LineReader reader(Function<List<String>, List<String>> completions) {
    return LineReaderBuilder.builder()
        .terminal(terminal)
        // A name is taken as it is typed: no quotes, backslashes or "!" with a meaning.
        .parser(new DefaultParser().escapeChars(new char[0]).quoteChars(new char[0]))
        .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
        .option(LineReader.Option.INSERT_TAB, false)
        .variable(LineReader.COMPLETION_STYLE_STARTING, colour ? "fg:cyan" : "bold")
        .variable(LineReader.COMPLETION_STYLE_LIST_STARTING, colour ? "fg:cyan" : "bold")
        .variable(LineReader.COMPLETION_STYLE_LIST_BACKGROUND, "bg:default")
        .completer(
            (reader, line, candidates) ->
                completions
                    .apply(line.words().subList(0, line.wordIndex()))
                    .forEach(word -> candidates.add(new Candidate(word))))
        .build();
  }

  private String painted(int foreground, String text) {
    return colour
        ? new AttributedString(text, AttributedStyle.DEFAULT.foreground(foreground))
            .toAnsi(terminal)
        : text;
  }
}
