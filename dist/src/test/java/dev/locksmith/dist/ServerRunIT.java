package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockInfo;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testservers.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The commands against the real server. */
@Execution(ExecutionMode.CONCURRENT)
class ServerRunIT {
  private static final String UNTIL_TOLD =
      "echo $LOCKSMITH_TOKEN >token; for i in $(seq 3000); do [ -e done ] && exit; sleep 0.1; done";

  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void jobAndTimedHoldSurviveAKillAndRestartOfTheServer() {
    try (Member server = new Member(box, "sole").start()) {
      String uri = server.uri();
      box.run(uri, "--wait 1m --hold-at-least 1h held", "true").exitsQuietly(0);
      Launched wrapper = box.run(uri, "--ttl 60s job", UNTIL_TOLD);
      long token = Long.parseLong(box.awaitLine("token"));

      server.kill();
      server.start();

      box.run(uri, "job", "true").exitsQuietly(75);
      box.run(uri, "held", "true").exitsQuietly(75);
      Launched next = box.run(uri, "--wait forever job", "test -e done && echo $LOCKSMITH_TOKEN");
      box.awaitThat("the next one queues", () -> waiters(uri, "job") == 1);
      box.write("done", "");
      wrapper.exitsQuietly(0);
      assertThat(Long.parseLong(next.exitsQuietly(0).strip())).isGreaterThan(token);
    }
  }

  @Test
  void jobThatIsCutOffAndIgnoresTermIsDeadBeforeTheNextStarts() throws Exception {
    try (Member server = new Member(box, "sole").start();
        Relay relay = Relay.to(server.port())) {
      String options = "--wait 1m " + JobNeverOutlivesIT.TTL + " job";
      Launched wrapper =
          box.run("locksmith://" + relay.address(), options, JobNeverOutlivesIT.STUBBORN_TREE);
      List<Long> tree = JobNeverOutlivesIT.awaitTree(box);

      relay.swallow();

      JobNeverOutlivesIT.succeed(box, server.uri(), tree);
      wrapper.fails(76, "not renewed in time", "the job was stopped");
    }
  }

  @Test
  void jobRunsOnWhileTheStoreFailsForTwoSeconds() throws Exception {
    try (Member server = new Member(box, "sole").start();
        Relay relay = Relay.to(server.port())) {
      Launched wrapper = box.run("locksmith://" + relay.address(), "--wait 1m job", UNTIL_TOLD);
      box.awaitLine("token");
      // So that the outage covers the first renewal.
      Thread.sleep(2500);

      relay.cut();
      Thread.sleep(2000);
      relay.restore();

      // Past the deadline that stood during the outage.
      Thread.sleep(6000);
      box.write("done", "");
      wrapper.exitsQuietly(0);
    }
  }

  @Test
  void serverThatIsDownIsOneLineFromEveryCommand() {
    try (Ports ports = Ports.reserve()) {
      String address = "127.0.0.1:" + ports.first();
      List.of("run job -- touch ran", "list", "evict job", "check", "").stream()
          .map(command -> box.sh("locksmithctl --address " + address + " " + command))
          .toList()
          .forEach(launched -> launched.fails(69, address));
    }
    assertThat(box.has("ran")).isFalse();
  }

  @Test
  void launchersPidIsTheServersJvmAndItTakesTuning() throws Exception {
    try (Member server =
        new Member(box, "sole").set("JAVA_OPTS", "-Xmx99m -XX:+UseParallelGC").start()) {
      assertThat(
              Files.readString(Path.of("/proc/" + server.process().pid() + "/cmdline"))
                  .split("\0", -1))
          .contains("-Xmx99m", "-XX:+ExitOnOutOfMemoryError", "dev.locksmith.server.Main")
          .doesNotContain("-XX:+UseSerialGC");
    }
  }

  private static int waiters(String uri, String name) {
    return Sandbox.taken(uri).stream()
        .filter(lock -> lock.name().equals(name))
        .map(LockInfo::waiters)
        .mapToInt(count -> count.orElse(0))
        .sum();
  }
}
