package dev.locksmith.dist;

import dev.locksmith.testservers.Installed;
import java.util.ArrayList;
import java.util.List;

/** A real terminal, in a tmux server of its own, with a shell at its prompt. */
final class Terminal implements AutoCloseable {
  private final Sandbox box;

  Terminal(Sandbox box) {
    Installed.require("tmux");
    this.box = box;
    tmux("new-session", "-d", "-x", "120", "-y", "40", "env PS1='sh$ ' ENV= sh -i");
    awaitText("sh$");
  }

  /** Types the text, without pressing Enter. */
  void type(String text) {
    tmux("send-keys", "-l", text.replaceAll(";$", "\\\\;"));
  }

  void enter(String line) {
    type(line);
    press("Enter");
  }

  /** Presses a key by tmux's name for it, such as {@code C-c} or {@code Up}. */
  void press(String key) {
    tmux("send-keys", key);
  }

  String screen() {
    return tmux("capture-pane", "-p").strip();
  }

  /** Returns the screen with the escape sequences for its colours. */
  String screenInColour() {
    return tmux("capture-pane", "-p", "-e");
  }

  void awaitText(String text) {
    try {
      box.awaitThat("the screen shows " + text, () -> screen().contains(text));
    } catch (AssertionError e) {
      throw new AssertionError("no \"%s\" on the screen:%n%s".formatted(text, screen()));
    }
  }

  @Override
  public void close() {
    tmux("kill-server");
  }

  private String tmux(String... arguments) {
    List<String> command = new ArrayList<>(List.of("tmux", "-u", "-f", "/dev/null", "-S", "tmux"));
    command.addAll(List.of(arguments));
    return box.start(command).exitsQuietly(0);
  }
}
