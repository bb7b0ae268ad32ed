package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.server.config.Setting;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The {@code locksmith} command: starting, logging and stopping. */
@Execution(ExecutionMode.CONCURRENT)
class ServerStartIT {
  @AutoClose final Sandbox box = new Sandbox();
  @AutoClose final Member server = new Member(box, "sole");

  static void assertRefuses(Launched server, int status, String... words) {
    assertThat(server.status()).as("status of %s", server).isEqualTo(status);
    assertThat(server.err()).hasLineCount(1).startsWith("locksmith: ").contains(words);
  }

  @Test
  void aPortInUseIsOneLine() throws Exception {
    try (ServerSocket taken =
        new ServerSocket(server.port(), 1, InetAddress.getLoopbackAddress())) {
      assertRefuses(
          server.launch(), 69, "127.0.0.1:" + taken.getLocalPort(), "in use", "LOCKSMITH_PORT");
    }
  }

  @Test
  void aDataFolderInUseOrUnwritableIsOneLine() {
    server.start();
    try (Member second = new Member(box, "sole")) {
      assertRefuses(second.launch(), 69, "data-sole", "in use");
      second.set("LOCKSMITH_DATA_DIR", box.write("a-file", "").resolve("data"));
      assertRefuses(second.launch(), 69, "a-file/data", "cannot be written", "LOCKSMITH_DATA_DIR");
    }
  }

  @Test
  void aBadVariableOrFlagIsOneLine() {
    assertRefuses(server.launch("--frobnicate"), 64, "--frobnicate");
    assertRefuses(server.launch("start"), 64, "\"start\"", "locksmith alone starts");
    assertRefuses(server.set("LOCKSMITH_PORT", "70000\n").launch(), 64, "LOCKSMITH_PORT", "65535");
  }

  @Test
  void helpShowsEveryVariable() {
    assertThat(server.launch("--help").exitsQuietly(0))
        .contains(Stream.of(Setting.values()).map(Setting::variable).toList());
  }

  @Test
  void itSaysHowToServeOtherHostsAndLogsNoRequests() throws Exception {
    server.start().awaitLog("Ready");
    try (Locks locks = Locks.connect("locksmith://localhost:" + server.port())) {
      locks.lock("quiet").acquire().close();
    }
    assertThat(List.of("/healthz", "/readyz", "/leader", "/other").stream().map(server::probe))
        .containsExactly(200, 200, 200, 404);
    assertThat(server.stop()).isZero();
    assertThat(server.process().err())
        .hasLineCount(3)
        .contains("LOCKSMITH_BIND", "admitting every client", "Stopped");
    assertThat(server.process().out()).isEmpty();
  }

  @Test
  void itSaysThatItWantsASecretAndNotWhichOne() {
    server.set("LOCKSMITH_AUTH_TOKEN", "hunter2").start();
    assertThat(server.process().err())
        .contains("admitting clients with the secret")
        .doesNotContain("hunter2");
  }

  @Test
  void aNameCannotForgeALogLineInEitherForm() throws Exception {
    String name = "a\"\n\u001b[31mé";
    for (String form : List.of("console", "json")) {
      server.start("--log-output", form, "--log-verbosity=2");
      try (Locks locks = Locks.connect(server.uri())) {
        locks.lock(name).acquire().close();
      }
      server.stop();
      assertThat(server.process().err()).contains("Granted", "é").doesNotContain("\u001b", "\"\n");
    }
    StringBuilder texts = new StringBuilder();
    try (JsonParser json = new JsonFactory().createParser(server.process().err())) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        texts.append(json.getText());
      }
    }
    assertThat(texts).contains(name);
  }

  @Test
  void acquireAndReleaseTouchNoDisk() throws Exception {
    server.start();
    try (Locks locks = Locks.builder(server.uri()).ttl(Duration.ofMinutes(1)).build();
        Lease held = locks.lock("held").acquire()) {
      // The session's scope grows to cover such names, and the log switches format for its prefix.
      for (int i = 0; i < 200; i++) {
        locks.lock("name " + i).acquire().close();
      }
      await()
          .until(() -> Files.readString(server.dataDir().resolve("member")).contains("format=3"));
      Map<Path, String> before = contentsAtRest(server.dataDir());
      for (int i = 200; i < 2_200; i++) {
        locks.lock("name " + i).acquire().close();
        assertThat(locks.lock(held.name()).tryAcquire()).isEmpty();
      }
      assertThat(contents(server.dataDir())).isEqualTo(before);
    }
  }

  private static Map<Path, String> contentsAtRest(Path folder) throws Exception {
    AtomicReference<Map<Path, String>> last = new AtomicReference<>();
    await()
        .pollInterval(Duration.ofSeconds(1))
        .atMost(Duration.ofMinutes(1))
        .until(() -> contents(folder).equals(last.getAndSet(contents(folder))));
    return last.get();
  }

  private static Map<Path, String> contents(Path folder) throws Exception {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(Files::isRegularFile)
          .collect(
              Collectors.toMap(
                  file -> file,
                  file ->
                      Sandbox.unchecked(
                          () -> Files.getLastModifiedTime(file) + " " + Files.size(file))));
    }
  }

  @Test
  void aClassicHoldersLockWaitsOutATtlAfterACrashButNotAfterACleanStop() throws Exception {
    server.start();
    try (Socket classic = holdClassically()) {
      assertThat(server.stop()).isZero();
      assertThat(classic.getInputStream().read()).isEqualTo(-1);
    }
    server.start().awaitLog("with 0 earlier sessions");

    try (Socket classic = holdClassically()) {
      server.kill();
    }
    long crashedAt = System.nanoTime();
    server.start();
    box.run(server.uri(), "t", "true").exitsQuietly(0);
    assertThat(Duration.ofNanos(System.nanoTime() - crashedAt))
        .isGreaterThan(Duration.ofSeconds(10));
  }

  private Socket holdClassically() throws Exception {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    socket.getOutputStream().write(new byte[] {0, 1, 't'});
    assertThat(socket.getInputStream().readNBytes(3)).containsExactly(0, 1, 't');
    return socket;
  }

  @Test
  void aWipedFolderEndsOldLeasesAtOnceAndTokensStillRise() throws Exception {
    server.start();
    try (Locks locks = Locks.builder(server.uri()).ttl(Duration.ofMinutes(1)).build()) {
      Lease old = locks.lock("job").acquire();
      server.kill();
      server.set("LOCKSMITH_DATA_DIR", box.dir.resolve("empty")).start();
      box.awaitThat("the lease is lost", () -> !old.isHeld());
      assertThatThrownBy(old::close).hasMessageContaining("no longer has it");
      assertThat(locks.lock("job").acquire().token()).isGreaterThan(old.token());
    }
  }

  @Test
  void aFullDiskGivesUnavailableAndLosesNothing() throws Exception {
    server.start().awaitLog("Ready");
    // The limit on file size fails writes as a full disk does, and needs no privileges.
    box.start("prlimit", "--pid", "" + server.process().pid(), "--fsize=100000").exitsQuietly(0);
    int[] stored = {0};
    try (Locks locks = Locks.builder(server.uri()).ttl(Duration.ofSeconds(2)).build()) {
      assertThatThrownBy(
              () -> {
                for (; stored[0] < 10_000; stored[0]++) {
                  locks
                      .lock("n".repeat(200) + stored[0])
                      .holdAtLeast(Duration.ofHours(1))
                      .tryAcquire()
                      .orElseThrow()
                      .close();
                }
              })
          .isInstanceOf(LockUnavailableException.class);
    }
    assertThat(server.process().status()).isEqualTo(69);
    assertThat(server.process().err())
        .contains("Stopping: the log in", "File too large")
        .doesNotContain("\tat ");

    server.start();
    try (Locks locks = Locks.connect(server.uri())) {
      assertThat(stored[0]).isPositive();
      assertThat(locks.list().size()).isBetween(stored[0], stored[0] + 1);
    }
  }
}
