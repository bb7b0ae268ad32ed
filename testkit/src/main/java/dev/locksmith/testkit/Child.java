package dev.locksmith.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** A client of one lock in a JVM of its own, which can be frozen, killed or given a wrong clock. */
final class Child {
  /** A killed JVM leaves its temporary files, such as a driver's native library. */
  private final Path scratch = Files.createTempDirectory("locksmith-child-");

  private final Process process;
  private final BufferedReader output;
  private final PrintWriter input;

  private Child(Stage stage, ProcessBuilder launch) throws IOException {
    launch
        .command()
        .addAll(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx128m",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                System.getProperty("java.class.path")
                    + File.pathSeparator
                    + System.getProperty("jdk.module.path", ""),
                ChildMain.class.getName(),
                stage.backend.ttl.toString(),
                stage.name));
    process = launch.redirectErrorStream(true).start();
    output = process.inputReader(UTF_8);
    input = new PrintWriter(process.outputWriter(UTF_8), true);
    stage.afterwards(this::close);
    ask(stage.backend.uri());
  }

  static Child start(Stage stage) throws IOException {
    return new Child(stage, new ProcessBuilder());
  }

  /**
   * Shifts the child's wall clock with datefudge, and leaves its monotonic clock alone. Under
   * faketime on Arm, every timed wait in a JVM returns at once, so its threads spin.
   */
  static Child startSkewed(Stage stage, Duration skew, ZoneId zone) throws IOException {
    if (Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .noneMatch(folder -> Files.isExecutable(Path.of(folder, "datefudge")))) {
      String message = "datefudge is not installed";
      throw "true".equals(System.getenv("CI"))
          ? new IllegalStateException(message)
          : new TestAbortedException(message);
    }
    ProcessBuilder launch =
        new ProcessBuilder("datefudge", "@" + Instant.now().plus(skew).getEpochSecond());
    launch.environment().put("TZ", zone.getId());
    return new Child(stage, launch);
  }

  /** Starts to wait for the lock. */
  void acquire(Duration holdAtLeast) {
    ask("acquire " + holdAtLeast);
  }

  /** Returns the token that the child has been given, or 0 while it waits. */
  long token() {
    return Long.parseLong(ask("token"));
  }

  long awaitToken() throws InterruptedException {
    Stage.awaitThat("the child has the lock", Stage.EVENTUALLY, () -> token() > 0);
    return token();
  }

  Duration remaining() {
    return Duration.parse(ask("remaining"));
  }

  void release() {
    ask("release");
  }

  /** Begins its JVM's shutdown, which then waits for this to be closed. */
  void beginShutdown() {
    ask("shut-down");
  }

  Instant clock() {
    return Instant.parse(ask("clock"));
  }

  /** On a busy Linux host, its threads run on until the one that got the signal has its turn. */
  void pause() throws IOException, InterruptedException {
    signal("STOP");
    Path status = Path.of("/proc/" + process.pid() + "/status");
    long start = System.nanoTime();
    while (Files.exists(status) && !Files.readString(status).contains("State:\tT")) {
      assertThat(Stage.since(start)).as("the wait for it to stop").isLessThan(Stage.EVENTUALLY);
      Thread.sleep(1);
    }
  }

  void resume() throws IOException, InterruptedException {
    signal("CONT");
  }

  void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  private void close() {
    input.close();
    process.onExit().completeOnTimeout(process, 3, TimeUnit.SECONDS).join();
    kill();
    TempFolders.delete(scratch);
  }

  private void signal(String name) throws IOException, InterruptedException {
    String command = "kill -s " + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
  }

  private String ask(String command) {
    input.println(command);
    StringBuilder noise = new StringBuilder();
    try {
      for (String line; (line = output.readLine()) != null; noise.append(line).append('\n')) {
        if (line.startsWith(ChildMain.REPLY)) {
          return line.substring(ChildMain.REPLY.length());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new AssertionError("the child ended:\n" + noise);
  }
}
