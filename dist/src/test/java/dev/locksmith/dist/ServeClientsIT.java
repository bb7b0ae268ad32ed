package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testkit.EmbeddedServer;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testservers.Installed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The example clients of the gateway. Each test runs all three side by side. */
@Execution(ExecutionMode.CONCURRENT)
class ServeClientsIT {
  private static final List<String> CLIENTS = List.of("lease.py", "lease.mjs", "lease.sh");
  private static final Duration TTL = Duration.ofSeconds(5);

  @AutoClose static final EmbeddedServer SERVER = EmbeddedServer.start();
  @AutoClose static final Sandbox SERVICE = new Sandbox();
  private static ServeProcess gateway;

  @AutoClose final Sandbox box = new Sandbox();
  @AutoClose final Locks java = Locks.connect(SERVER.uri());

  @BeforeAll
  static void serve() {
    Stream.of("python3", "node", "curl").forEach(Installed::require);
    gateway = ServeProcess.start(SERVICE, SERVER.uri());
  }

  private Launched run(String client, int port, String name, String script) {
    return run(client, port, name, TTL, "sh", script);
  }

  private Launched run(
      String client, int port, String name, Duration ttl, String shell, String script) {
    return box.start(
        "env",
        "LOCKSMITH_URL=http://127.0.0.1:" + port,
        "LOCKSMITH_TOKEN_FILE=" + SERVICE.dir.resolve("secret"),
        "LOCKSMITH_TTL_MILLIS=" + ttl.toMillis(),
        Path.of("../examples/gateway", client).toAbsolutePath().toString(),
        name,
        shell,
        "-c",
        script);
  }

  /** Gives each client a lock of its own, and a job that outlasts the test. */
  private List<Launched> runLongJobs(int port, String prefix) {
    return CLIENTS.stream()
        .map(each -> run(each, port, prefix + each, "sleep 300 & echo $! >" + each + "; wait"))
        .toList();
  }

  private void allReportTheLossAndEndTheirJobs(List<Launched> clients) {
    for (Launched client : clients) {
      assertThat(client.status()).as("%s", client).isEqualTo(76);
      assertThat(client.err()).hasLineCount(1).contains("the lock was lost");
    }
    for (long job : CLIENTS.stream().map(box::awaitPid).toList()) {
      box.awaitThat("the job has ended", () -> !Sandbox.isRunning(job));
    }
  }

  @Test
  void aMissingCommandIsNotTakenForAnOutage() {
    int port = gateway.url().getPort();
    List<Launched> clients =
        CLIENTS.stream()
            .map(each -> run(each, port, "typo/" + each, Duration.ofMinutes(1), "no-such-sh", ""))
            .toList();

    assertThat(clients).extracting(Launched::status).containsOnly(127);
    assertThat(java.list("typo/")).isEmpty();
  }

  @Test
  void theyTakeTurnsWithAJavaClient() throws Exception {
    String name = "a \"shared\" na\\me";
    String job = "mkdir in && echo $LOCKSMITH_TOKEN >>tokens && sleep 0.1 && rmdir in && exit 7";
    Path tokens = box.write("tokens", "");
    Lease gate = java.lock(name).acquire();
    List<Launched> clients =
        Stream.concat(CLIENTS.stream(), CLIENTS.stream())
            .map(each -> run(each, gateway.url().getPort(), name, job))
            .toList();
    box.awaitThat("all wait", () -> java.holders(name).get(0).waiters().orElseThrow() == 6);
    gate.close();
    int turns = 0;
    for (; clients.stream().anyMatch(Launched::isRunning) || turns == 0; turns++) {
      try (Lease lease = java.lock(name).acquire()) {
        Path inside = Files.createDirectory(box.dir.resolve("in"));
        Files.writeString(tokens, lease.token() + "\n", StandardOpenOption.APPEND);
        Thread.sleep(20);
        Files.delete(inside);
      }
    }
    clients.forEach(client -> client.exitsQuietly(7));
    assertThat(box.read("tokens").lines().map(Long::valueOf).toList())
        .hasSize(clients.size() + turns)
        .doesNotHaveDuplicates()
        .isSorted();
  }

  @Test
  void theyRenewUntilTheyAreFrozenAndThenReportTheLoss() throws Exception {
    List<Launched> clients = runLongJobs(gateway.url().getPort(), "frozen/");
    CLIENTS.forEach(box::awaitPid);
    List<CompletableFuture<Lease>> successors =
        CLIENTS.stream().map(each -> java.lock("frozen/" + each).acquireAsync()).toList();
    Thread.sleep(TTL.plusSeconds(1).toMillis());
    assertThat(successors).noneMatch(CompletableFuture::isDone);

    clients.forEach(client -> client.signal("STOP"));
    box.awaitThat("the locks pass on", () -> successors.stream().allMatch(each -> each.isDone()));
    clients.forEach(client -> client.signal("CONT"));
    allReportTheLossAndEndTheirJobs(clients);
    // Their late releases have left the successors alone.
    successors.forEach(successor -> successor.join().close());
  }

  @Test
  void theyReportTheLossWithNoWordFromTheGateway() {
    try (Relay relay = Relay.to(gateway.url().getPort())) {
      List<Launched> clients = runLongJobs(relay.port(), "cut-off/");
      CLIENTS.forEach(box::awaitPid);
      relay.swallow();
      allReportTheLossAndEndTheirJobs(clients);
    }
  }
}
