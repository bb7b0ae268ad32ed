package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to the wrapper or its lock, the job's whole tree is dead before a successor. */
@Execution(ExecutionMode.CONCURRENT)
class JobNeverOutlivesIT {
  /** Long enough that an overloaded machine neither loses the lease nor is late to kill. */
  static final String TTL = "--ttl 6s";

  /**
   * A job that survives TERM, as do its grandchild and a daemon that keeps nothing of its parent's:
   * neither session nor environment.
   */
  static final String STUBBORN_TREE =
      """
      exec 2>/dev/null
      (trap '' TERM; setsid env -i sh -c 'echo $$ >daemon; exec sleep 200' &)
      (trap '' TERM; sh -c 'echo $$ >grandchild; exec sleep 200'; :) &
      trap 'echo TERM >>signals' TERM
      echo $$ >job
      for second in $(seq 200); do sleep 1 & wait $!; done
      """;

  @AutoClose final Sandbox box = new Sandbox();

  static List<Long> awaitTree(Sandbox box) {
    return Stream.of("job", "grandchild", "daemon").map(box::awaitPid).toList();
  }

  /** Takes the lock as soon as it can be had, and expects the tree to be dead by then. */
  static void succeed(Sandbox box, String uri, List<Long> tree) throws InterruptedException {
    try (Locks locks = Locks.connect(uri);
        Lease next = locks.lock("job").tryAcquire(Sandbox.PATIENCE).orElseThrow()) {
      assertThat(tree).noneMatch(Sandbox::isRunning);
    }
    assertThat(box.read("signals").lines()).containsExactly("TERM");
  }

  @Test
  void evictionStopsTheWholeTree() throws Exception {
    Launched wrapper = box.run(box.fileUri(), TTL + " job", STUBBORN_TREE);
    List<Long> tree = awaitTree(box);

    Launched evict = box.start("locksmithctl", "evict", "-b", box.fileUri(), "job");

    succeed(box, box.fileUri(), tree);
    wrapper.fails(76, "lock \"job\"", "evicted", "the job was stopped");
    assertThat(evict.exitsQuietly(0)).isEqualTo("lock \"job\" was evicted\n");
  }

  @Test
  void killedWrappersJobIsDeadBeforeTheNextStarts() throws Exception {
    Launched wrapper = box.run(box.fileUri(), TTL + " job", STUBBORN_TREE);
    List<Long> tree = awaitTree(box);

    wrapper.signal("KILL");

    succeed(box, box.fileUri(), tree);
  }

  @Test
  void frozenWrappersJobIsDeadBeforeTheNextStarts() throws Exception {
    Launched wrapper = box.run(box.fileUri(), TTL + " job", STUBBORN_TREE);
    List<Long> tree = awaitTree(box);

    wrapper.signal("STOP");

    succeed(box, box.fileUri(), tree);
    wrapper.signal("CONT");
    wrapper.fails(76, "the job was stopped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  void treeIsDeadInTimeWhenTheWholeGroupIsHit(String signal) throws Exception {
    String command = "exec setsid locksmithctl run -b \"$1\" " + TTL + " job -- sh -c \"$2\"";
    Launched wrapper = box.sh(command, box.fileUri(), STUBBORN_TREE);
    List<Long> tree = awaitTree(box);

    Launched.send(signal, -wrapper.pid());

    try (Locks locks = Locks.connect(box.fileUri());
        Lease next = locks.lock("job").tryAcquire(Sandbox.PATIENCE).orElseThrow()) {
      assertThat(tree).noneMatch(Sandbox::isRunning);
    }
  }

  @Test
  void nestedWrappersJobStopsWithTheOuterLock() throws Exception {
    box.write("tree", STUBBORN_TREE);
    String inner = "exec locksmithctl run -b memory: --ttl 60s inner -- sh tree";
    Launched outer = box.run(box.fileUri(), TTL + " job", inner);
    List<Long> tree = awaitTree(box);

    outer.signal("KILL");

    try (Locks locks = Locks.connect(box.fileUri());
        Lease next = locks.lock("job").tryAcquire(Sandbox.PATIENCE).orElseThrow()) {
      assertThat(tree).noneMatch(Sandbox::isRunning);
    }
  }

  @Test
  void innerWrapperStopsOnlyItsOwnJob() {
    String outerJob = "locksmithctl run -b memory: --hold-at-most 3s inner -- sleep 200; exit 5";
    Launched outer = box.run("memory:", "outer", outerJob);

    outer.fails(5, "--hold-at-most ran out");
  }

  @Test
  void killedWatchdogEndsTheJob() throws Exception {
    Launched wrapper = box.run(box.fileUri(), TTL + " job", STUBBORN_TREE);
    List<Long> tree = awaitTree(box);

    ProcessHandle.of(wrapper.pid())
        .orElseThrow()
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains("libexec/watchdog"))
        .forEach(ProcessHandle::destroyForcibly);

    succeed(box, box.fileUri(), tree);
    wrapper.fails(76, "its watchdog was killed");
  }

  @Test
  void holdAtMostStopsTheJobNoSoonerThanFourFifthsOfIt() throws Exception {
    long start = System.nanoTime();
    Launched wrapper = box.run(box.fileUri(), "--ttl 60s --hold-at-most 6s job", STUBBORN_TREE);
    List<Long> tree = awaitTree(box);

    box.awaitLine("signals");

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(4780));
    succeed(box, box.fileUri(), tree);
    wrapper.fails(76, "--hold-at-most ran out");
  }

  @Test
  void jobRunsForSeveralTtls() {
    box.run(box.fileUri(), "--ttl 3s job", "sleep 7").exitsQuietly(0);
  }

  @Test
  void whatAJobLeavesAfterANormalExitIsLeftAloneAndNothingElseIs() throws Exception {
    String job = "sleep 200 & echo $! >daemon; echo $(pgrep -P $PPID) >helpers; exit 3";
    box.run(box.fileUri(), "--ttl 3s job", job).exitsQuietly(3);
    long daemon = box.awaitPid("daemon");
    try {
      List<Long> ours =
          Stream.of(box.read("helpers").strip().split(" ")).map(Long::valueOf).toList();
      box.awaitThat("the helpers end", () -> ours.stream().noneMatch(Sandbox::isRunning));
      assertThat(Sandbox.isRunning(daemon)).isTrue();
    } finally {
      ProcessHandle.of(daemon).ifPresent(ProcessHandle::destroyForcibly);
    }
  }
}
