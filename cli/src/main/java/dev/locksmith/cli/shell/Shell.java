package dev.locksmith.cli.shell;

import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Launcher;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.cli.shell.Console.Tone;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes and releases locks by hand, or as a script on standard input says. */
public final class Shell {
  private static final List<String> COMMANDS =
      List.of("acquire", "release", "list", "reconnect", "help", "exit", "quit");
  private static final String HELP =
      """
      acquire [NAME]  Take a lock. If it is busy, its grant is announced when it comes.
      release [NAME]  Release a lock, or stop waiting for it. Without a name, pick one.
      list            Show what this shell holds and awaits.
      list PREFIX     Show everybody's locks whose names start with the prefix.
      reconnect       Release everything, and connect afresh.
      help            Show this.
      exit, quit      Release everything, and leave.
      """;

  private final Locks.Builder connection;
  private final String shownUri;
  private final boolean interactive = Launcher.isInteractive();
  private final Console console;
  private final Mishaps mishaps;
  private @Nullable Holdings holdings;

  private Shell(String uri, Locks.Builder connection, Locks locks) throws IOException {
    this.connection = connection;
    shownUri = Text.printable(StoreUri.parse(uri).toString());
    if (interactive) {
      TerminalConsole terminal = new TerminalConsole(this::completions);
      terminal.showBanner(
          List.of("Locksmith shell", "Connected to " + shownUri, "Type help to see the commands."));
      console = terminal;
    } else {
      console = new PipeConsole();
    }
    mishaps = new Mishaps(console);
    holdings = new Holdings(locks, console, mishaps, !interactive);
  }

  /** Returns the exit status: that of a script's last failed command, and else 0. */
  public static int run(String uri, Locks.Builder connection)
      throws IOException, InterruptedException {
    Shell shell = new Shell(uri, connection, connection.build());
    // Also when the terminal is closed, so that nobody waits out a ttl for these locks.
    Runtime.getRuntime().addShutdownHook(new Thread(shell::disconnect));
    try (Console console = shell.console) {
      try {
        shell.obeyAll();
      } finally {
        shell.disconnect();
      }
    }
    // Only now, since an acquire that was never granted fails when the session ends.
    return shell.interactive ? ExitStatus.OK : shell.mishaps.lastStatus();
  }

  private void obeyAll() throws IOException, InterruptedException {
    while (true) {
      String[] words = console.readCommand().orElse("exit").strip().split("\\s+", 2);
      String command = words[0].toLowerCase(Locale.ROOT);
      if (command.equals("exit") || command.equals("quit")) {
        return;
      }
      try {
        obey(command, words.length > 1 ? words[1] : "");
      } catch (Failure | LockException | IllegalArgumentException e) {
        mishaps.report(Failure.of(e));
      }
    }
  }

  private void obey(String command, String name) throws IOException, InterruptedException {
    switch (command) {
      case "" -> {}
      case "acquire" ->
          acquire(name.isEmpty() ? console.ask("Lock name:", List.of()).strip() : name);
      case "release" -> release(name.isEmpty() ? pick() : name);
      case "list" -> list(name);
      case "reconnect" -> reconnect();
      case "help" -> HELP.lines().forEach(line -> console.print(Tone.PLAIN, line));
      default -> throw Failure.usage("unknown command " + Text.quoted(command) + "; try help");
    }
  }

  private void acquire(String name) throws InterruptedException {
    if (name.contains("\uFFFD")) {
      throw Failure.usage("the name is not UTF-8");
    }
    if (isGiven(name, "acquire")) {
      connected().acquire(LockNames.check(name));
    }
  }

  private void release(String name) {
    if (isGiven(name, "release")) {
      connected().release(name);
    }
  }

  /** A person may back out of a question. In a script, a missing name is an unset variable. */
  private boolean isGiven(String name, String command) {
    if (name.isEmpty() && !interactive) {
      throw Failure.usage(command + " needs a lock's name");
    }
    return !name.isEmpty();
  }

  private void list(String prefix) {
    if (prefix.isEmpty()) {
      connected().list();
    } else {
      connected().listTaken(prefix);
    }
  }

  private String pick() throws IOException {
    List<String> names = connected().names();
    if (names.isEmpty()) {
      connected().list();
      return "";
    }
    for (int i = 0; i < names.size(); i++) {
      console.print(Tone.PLAIN, "  " + (i + 1) + ") " + Text.printable(names.get(i)));
    }
    String answer = console.ask("Release which (number, name or arrow keys)?", names).strip();
    int number =
        answer.matches("\\d{1,9}") && !names.contains(answer) ? Integer.parseInt(answer) : 0;
    return number >= 1 && number <= names.size() ? names.get(number - 1) : answer;
  }

  private synchronized void reconnect() {
    disconnect();
    holdings = new Holdings(connection.build(), console, mishaps, !interactive);
    console.print(Tone.GOOD, "connected to " + shownUri);
  }

  private synchronized void disconnect() {
    if (holdings != null) {
      holdings.close();
      holdings = null;
    }
  }

  private synchronized Holdings connected() {
    if (holdings == null) {
      throw new Failure(ExitStatus.UNAVAILABLE, "not connected; try reconnect");
    }
    return holdings;
  }

  private synchronized List<String> completions(List<String> typed) {
    if (typed.isEmpty()) {
      return COMMANDS;
    }
    return typed.equals(List.of("release")) && holdings != null ? holdings.names() : List.of();
  }
}
