package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The interactive shell, on a real terminal and from a pipe. */
@Execution(ExecutionMode.CONCURRENT)
class ShellIT {
  private static final String CYAN = "\033[36m";

  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void grantAndLossAreAnnouncedAboveTheLineBeingTyped() throws Exception {
    try (Locks locks = Locks.connect(box.fileUri());
        Terminal terminal = openShell("NO_COLOR=")) {
      assertThat(terminal.screen()).contains("┌──", "│ Connected to " + box.fileUri());
      assertThat(terminal.screenInColour()).contains(CYAN + "locksmith>");
      try (Lease held = locks.lock("café").acquire()) {
        terminal.enter("acquire café");
        terminal.awaitText("waiting for \"café\"\nlocksmith>");
        terminal.type("li");
        terminal.awaitText("locksmith> li");
      }
      terminal.awaitText("acquired \"café\"");
      long token = locks.list().get(0).token();
      terminal.awaitText("acquired \"café\", token " + token + "\nlocksmith> li");

      locks.evict("café");

      terminal.awaitText("no longer has it\nlocksmith> li");
      terminal.enter("st");
      terminal.awaitText("this shell holds no lock");
    }
  }

  @Test
  void completionHistoryQuestionAndPicker() {
    try (Locks locks = Locks.connect(box.fileUri());
        Terminal terminal = openShell("NO_COLOR=1")) {
      terminal.type("acq\t");
      terminal.enter("alpha");
      terminal.awaitText("acquired \"alpha\"");
      terminal.enter("acquire");
      terminal.awaitText("Lock name:");
      terminal.enter("be ta!!");
      terminal.awaitText("acquired \"be ta!!\"");

      terminal.enter("release");
      terminal.awaitText("1) alpha\n  2) be ta!!\nRelease which");
      terminal.enter("2");
      terminal.awaitText("released \"be ta!!\"\nlocksmith>");
      assertThat(locks.list()).extracting(LockInfo::name).containsExactly("alpha");

      terminal.press("Up");
      terminal.press("Enter");
      terminal.awaitText("1) alpha\nRelease which");
      terminal.press("Up");
      terminal.press("Enter");
      terminal.awaitText("released \"alpha\"\nlocksmith>");

      terminal.enter("acquire gamma");
      terminal.awaitText("acquired \"gamma\"");
      terminal.enter("release ga\t");
      terminal.awaitText("released \"gamma\"\nlocksmith>");
      terminal.type("re\t");
      terminal.awaitText("reconnect");
      assertThat(terminal.screenInColour()).doesNotContainPattern("\033\\[[349][0-8]");
    }
  }

  @Test
  void ctrlCClearsTheLineAndCtrlDLeavesReleasingEverything() {
    try (Locks locks = Locks.connect(box.fileUri());
        Terminal terminal = openShell("")) {
      terminal.type("nonsense");
      terminal.awaitText("locksmith> nonsense");
      terminal.press("C-c");
      terminal.awaitText("nonsense\nlocksmith>");
      terminal.enter("acquire a");
      terminal.awaitText("acquired \"a\"");
      box.awaitThat("the prompt is back", () -> terminal.screen().endsWith("locksmith>"));

      terminal.press("C-d");

      terminal.awaitText("released \"a\"\nstatus 0");
      assertThat(locks.list()).isEmpty();
    }
  }

  @Test
  void scriptFromAPipeGetsPlainLines() {
    box.write(
        "script", "\uFEFFacquire a\r\n\r\n  ACQUIRE b c\nlist\nrelease\n1\nreconnect\nacquire d");

    String out = box.sh("cat script | locksmithctl -b memory:").exitsQuietly(0);

    assertThat(out.replaceAll("token \\d+", "token N").replaceAll("waiting for.*\n", ""))
        .isEqualTo(
            """
            acquired "a", token N
            acquired "b c", token N
            "a"  held, token N
            "b c"  held, token N
              1) a
              2) b c
            released "a"
            released "b c"
            connected to memory:
            acquired "d", token N
            released "d"
            """);
  }

  @Test
  void scriptGoesOnAfterAMistakeAndFailsAtItsEnd() {
    Launched shell = box.sh("printf 'release a\\nhelp\\nquit\\nlist\\n' | locksmithctl -b memory:");

    shell.fails(64, "does not hold \"a\"");
    assertThat(shell.out()).contains("reconnect").doesNotContain("holds no lock");
  }

  private Terminal openShell(String variables) {
    Terminal terminal = new Terminal(box);
    terminal.enter(variables + " locksmithctl -b file://$PWD/locks; echo status $?");
    terminal.awaitText("locksmith>");
    return terminal;
  }
}
