package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals to the wrapper reach the job once, and the lock is kept until the job ends. */
@Execution(ExecutionMode.CONCURRENT)
class JobSignalsIT {
  /** Notes each signal, and after the first takes 2 s to clean up. Perl, since sh merges traps. */
  static final String COUNTS_SIGNALS =
      """
      sub note { open my $file, ">>", $_[0]; print $file "$_[1]\\n"; close $file }
      $SIG{$_} = sub { note("signals", $_[0]); $got = 1 } for qw(TERM INT HUP QUIT USR1 USR2 ALRM);
      note("job", $$);
      select undef, undef, undef, 0.05 until $got;
      select undef, undef, undef, 0.05 for 1 .. 40;
      note("cleaned", "");
      exit 7;
      """;

  @AutoClose final Sandbox box = new Sandbox();

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "INT", "HUP", "QUIT", "USR1", "USR2"})
  void jobGetsTheSignalAndKeepsItsLockWhileItCleansUp(String signal) throws Exception {
    box.write("job.pl", COUNTS_SIGNALS);
    Launched wrapper = box.run(box.fileUri(), "job", "exec perl job.pl");
    box.awaitPid("job");

    wrapper.signal(signal);

    try (Locks locks = Locks.connect(box.fileUri());
        Lease next = locks.lock("job").tryAcquire(Sandbox.PATIENCE).orElseThrow()) {
      assertThat(box.has("cleaned")).isTrue();
    }
    assertThat(wrapper.exitsQuietly(7)).isEmpty();
    assertThat(box.read("signals").lines()).containsExactly(signal);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "QUIT"})
  void signalToTheWholeGroupReachesTheJobOnce(String signal) {
    signalTheGroup(signal, "perl job.pl");
  }

  @Test
  void signalToTheWholeGroupReachesAJobThatHasLeftIt() {
    signalTheGroup("TERM", "setsid perl job.pl");
  }

  private void signalTheGroup(String signal, String job) {
    box.write("job.pl", COUNTS_SIGNALS);
    Launched wrapper = box.sh("exec setsid locksmithctl run -b memory: job -- " + job);
    box.awaitPid("job");

    Launched.send(signal, -wrapper.pid());

    wrapper.exitsQuietly(7);
    assertThat(box.read("signals").lines()).containsExactly(signal);
  }

  @Test
  void ignoredSignalStaysIgnored() {
    box.write("job.pl", COUNTS_SIGNALS);
    Launched wrapper = box.sh("exec nohup locksmithctl run -b memory: job -- perl job.pl");
    box.awaitPid("job");

    wrapper.signal("HUP");
    wrapper.signal("TERM");

    wrapper.exitsQuietly(7);
    assertThat(box.read("signals").lines()).containsExactly("TERM");
  }

  @Test
  void commandThatOutlastsItsKilledShellIsStoppedBeforeTheRelease() throws Exception {
    box.write("job.pl", COUNTS_SIGNALS);
    Launched wrapper = box.run(box.fileUri(), "job", "perl job.pl; echo never");
    box.awaitPid("job");

    wrapper.signal("TERM");

    try (Locks locks = Locks.connect(box.fileUri());
        Lease next = locks.lock("job").tryAcquire(Sandbox.PATIENCE).orElseThrow()) {
      assertThat(box.has("cleaned")).isTrue();
    }
    assertThat(wrapper.exitsQuietly(143)).isEmpty();
  }

  @Test
  void signalWhileWaitingCallsTheJobOff() throws Exception {
    try (Locks locks = Locks.connect(box.fileUri());
        Lease held = locks.lock("job").acquire()) {
      Launched wrapper = box.run(box.fileUri(), "--wait forever job", "touch ran");
      box.awaitThat("the wrapper handles signals", () -> handlesUsr1(wrapper.pid()));

      wrapper.signal("TERM");

      wrapper.exitsQuietly(143);
    }
    assertThat(box.has("ran")).isFalse();
  }

  private static boolean handlesUsr1(long pid) throws Exception {
    return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
        .filter(line -> line.startsWith("SigCgt:"))
        .anyMatch(line -> (Long.parseUnsignedLong(line.substring(8), 16) & 1 << 9) != 0);
  }
}
