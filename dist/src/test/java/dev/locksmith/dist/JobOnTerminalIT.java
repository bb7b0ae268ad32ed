package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The wrapper as someone at a keyboard meets it. */
@Execution(ExecutionMode.CONCURRENT)
class JobOnTerminalIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void jobPromptsAndGetsCtrlCOnce() {
    box.write("job.pl", JobSignalsIT.COUNTS_SIGNALS);
    box.write("ask", "printf 'Who? '; read -r who </dev/tty; echo Hello $who; exec perl job.pl");
    try (Terminal terminal = new Terminal(box)) {
      terminal.enter("locksmithctl run -b memory: job -- sh ask; echo status $?");
      terminal.awaitText("Who?");
      terminal.enter("Ada");
      terminal.awaitText("Hello Ada");
      box.awaitPid("job");

      terminal.press("C-c");

      terminal.awaitText("status 7");
    }
    assertThat(box.read("signals").lines()).containsExactly("INT");
  }

  @Test
  void suspendedJobIsDeadBeforeTheNextStarts() throws Exception {
    box.write("tree", JobNeverOutlivesIT.STUBBORN_TREE);
    try (Terminal terminal = new Terminal(box)) {
      terminal.enter("locksmithctl run -b file://$PWD/locks --ttl 6s job -- sh tree");
      List<Long> tree = JobNeverOutlivesIT.awaitTree(box);

      terminal.press("C-z");

      JobNeverOutlivesIT.succeed(box, box.fileUri(), tree);
      terminal.enter("fg; echo status $?");
      terminal.awaitText("status 76");
    }
  }

  @Test
  void aNewSecretIsToldApartFromItsHash() {
    try (Terminal terminal = new Terminal(box)) {
      terminal.enter("locksmithctl secret token");
      terminal.awaitText("the secret is in \"token\"");
    }
  }

  @Test
  void busyLockIsExplained() throws Exception {
    try (Terminal terminal = new Terminal(box);
        Locks locks = Locks.connect(box.fileUri());
        Lease held = locks.lock("job").acquire()) {
      terminal.enter("locksmithctl run -b file://$PWD/locks job -- true; echo status $?");
      terminal.awaitText("lock \"job\" is busy, so the job did not run\nstatus 75");
    }
  }
}
