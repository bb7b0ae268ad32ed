package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way in which a run can go has its status, and at most one line. */
@Execution(ExecutionMode.CONCURRENT)
class RunOutcomesIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void busyLockIsSilent() throws Exception {
    try (Locks locks = Locks.connect(box.fileUri());
        Lease held = locks.lock("job").acquire()) {
      box.run(box.fileUri(), "job", "echo ran").exitsQuietly(75);
      long start = System.nanoTime();
      Launched patient = box.run(box.fileUri(), "--wait 1500ms --busy-exit 0 job", "echo ran");
      assertThat(patient.exitsQuietly(0)).isEmpty();
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .isGreaterThan(Duration.ofMillis(1500));
    }
  }

  @Test
  void timedHoldOutlastsAFailedJob() {
    box.run(box.fileUri(), "--hold-at-least 1h --owner me job", "exit 127").exitsQuietly(127);

    box.run(box.fileUri(), "job", "true").exitsQuietly(75);
    assertThat(taken()).singleElement().extracting(LockInfo::owner).isEqualTo("me");
  }

  @ParameterizedTest
  @CsvSource({
    "no-such-command, 127, command not found",
    "plain, 127, put ./ before it",
    "echo hi, 127, put sh -c before it",
    "./no-such-file, 127, command not found",
    "./plain, 126, not an executable file",
    "/, 126, not an executable file",
    "./windows, 127, Windows line endings"
  })
  void jobThatCannotStartGivesItsHoldBack(String command, int status, String words) {
    box.write("plain", "true\n");
    box.write("windows", "#!/bin/sh\r\ntrue\r\n").toFile().setExecutable(true);

    box.sh("locksmithctl run -b \"$1\" --hold-at-least 1h job -- \"$2\"", box.fileUri(), command)
        .fails(status, words);

    assertThat(taken()).isEmpty();
  }

  @Test
  void nameIsTheSameInEveryLocale() {
    String script =
        """
        name=$(printf 'caf\\303\\251')
        LC_ALL=C locksmithctl run -b "$1/$name" --hold-at-least 1h "$name" -- printenv LOCKSMITH_LOCK
        LC_ALL=C.UTF-8 locksmithctl run -b "$1/$name" "$name" -- echo ran twice
        LC_ALL=C locksmithctl list -b "$1/$name"
        """;
    assertThat(box.sh(script, box.fileUri()).exitsQuietly(0))
        .matches("café\nNAME .*\ncafé +exclusive .*\n");
  }

  @Test
  void eachPrefixIsAnEnvironmentOfItsOwn() {
    String script =
        """
        export LOCKSMITH_BACKEND=$1 LOCKSMITH_PREFIX=prod
        locksmithctl run --hold-at-least 1h job -- printenv LOCKSMITH_LOCK
        locksmithctl run --prefix test --hold-at-least 1h job -- echo ran in test
        coolock -b "$1" -f log -l job echo ran twice
        locksmithctl --prefix=test evict job >/dev/null
        locksmithctl list
        """;
    assertThat(box.sh(script, box.fileUri()).exitsQuietly(0))
        .matches("job\nran in test\nNAME .*\njob +exclusive .*\n");
    assertThat(taken()).extracting(LockInfo::name).containsExactly("prod/job");
  }

  @Test
  void backendComesFromEitherSideOfTheSubcommandOrTheEnvironment() {
    String script =
        """
        export LOCKSMITH_BACKEND=no-such:
        locksmithctl -b "$1" run --hold-at-least 1h list -- true
        locksmithctl run --backend="$1" --hold-at-least 1h -- -dash -- true
        LOCKSMITH_BACKEND=$1 locksmithctl run --hold-at-least 1h --owner check run -- true
        """;
    box.sh(script, box.fileUri()).exitsQuietly(0);

    assertThat(taken()).extracting(LockInfo::name).containsExactly("-dash", "list", "run");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          run -b memory: --busy-exit 600 job -- touch ran | between 0 and 255
          run -b memory: --wait soon job -- touch ran | "soon" is not a duration
          run -b memory: --ttl 2m job -- touch ran | between 1 s and 60 s
          run -b memory: --hold-at-least 2m --hold-at-most 1m job -- touch ran | must not exceed
          run -b memory: job touch ran | then --
          run -b memory: --zone UTC job -- touch ran | needs --once-per
          run -b memory: --once-per 1d --zone Mars job -- touch ran | not a time zone
          run -b memory: --once-per monthly job -- touch ran | not a period such as 5m
          run -b memory: --cron '0 25 * * *' job -- touch ran | write one such as "15 2 * * mon-fri"
          run -b memory: --cron 0 3 1 1 1 job -- touch ran | expression of --cron in quotes
          run -b memory: job -- | then --
          run '' -- touch ran | 1 to 254 bytes
          run $(printf %0255d 0) -- touch ran | 1 to 254 bytes
          run $(printf 'caf\\351') -- touch ran | UTF-8
          run -b localhost job -- touch ran | starts with a scheme
          run -b nosuch://x job -- touch ran | "nosuch"
          list redis://:hunter2@localhost | redis://...
          list -b memory: a b | at most one prefix
          run -b memory: --stop-timeout 1m --hold-at-most 1m job -- touch ran | must be shorter
          run -b nosuch://x x@permit:0 -- touch ran | a semaphore's permit
          run -b memory: x@once:P1D:2027-03-14 -- touch ran | a period's marker
          list -b locksmiths://lock_a | has an underscore
          frobnicate | unknown command "frobnicate"; try run, acquire, release, list
          """)
  void badUsageIsRefusedBeforeAnythingRuns(String arguments, String words) {
    box.sh("locksmithctl " + arguments).fails(64, words);
    assertThat(box.has("ran")).isFalse();
  }

  @Test
  void aMarkersNameCanBeEvictedButNotLocked() {
    box.sh("coolock -b memory: -l x@firing:job:1 true").fails(64, "a firing's marker");
    assertThat(box.sh("locksmithctl evict -b memory: x@firing:job:1").exitsQuietly(0))
        .contains("was not taken");
  }

  @Test
  void helpIsACommandToo() {
    assertThat(box.sh("locksmithctl help").exitsQuietly(0)).contains("evict", "cluster");
    assertThat(box.sh("locksmithctl help run").exitsQuietly(0)).contains("--once-per");
  }

  @Test
  void unusableFolderIsUnavailable() {
    box.write("locks", "a file, not a folder");
    box.run(box.fileUri(), "job", "true").fails(69, "locks");
  }

  @Test
  void listingThatCannotBeWrittenFails() {
    box.sh("locksmithctl list -b memory: >/dev/full").fails(74, "standard output");
  }

  private List<LockInfo> taken() {
    return Sandbox.taken(box.fileUri());
  }
}
