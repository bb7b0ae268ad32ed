package dev.locksmith.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testservers.ProcessTree;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A program that a {@link Sandbox} started, and what it has printed. */
final class Launched {
  private final List<String> command;
  private final Path out;
  private final Path err;
  private final Process process;

  Launched(ProcessBuilder builder, Path folder) throws IOException {
    command = builder.command();
    out = folder.resolve("out");
    err = folder.resolve("err");
    builder.redirectInput(new File("/dev/null"));
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  long pid() {
    return process.pid();
  }

  boolean isRunning() {
    return process.isAlive();
  }

  String out() {
    return new String(Sandbox.unchecked(() -> Files.readAllBytes(out)), UTF_8);
  }

  String err() {
    return new String(Sandbox.unchecked(() -> Files.readAllBytes(err)), UTF_8);
  }

  /** Waits for the end, and returns the exit status. */
  int status() {
    return status(Sandbox.PATIENCE);
  }

  int status(Duration patience) {
    process.onExit().completeOnTimeout(process, patience.toMillis(), TimeUnit.MILLISECONDS).join();
    assertThat(process.isAlive()).as("still running: %s", this).isFalse();
    return process.exitValue();
  }

  /** Expects this status with nothing on standard error, and returns standard output. */
  String exitsQuietly(int expected) {
    assertThat(status()).as("status of %s", this).isEqualTo(expected);
    assertThat(err()).as("standard error of %s", command).isEmpty();
    return out();
  }

  /** Expects this status, with one line on standard error that has these words in it. */
  void fails(int expected, String... words) {
    assertThat(status()).as("status of %s", this).isEqualTo(expected);
    assertThat(err()).hasLineCount(1).matches("(?s)(locksmithctl|coolock): .*").contains(words);
  }

  /** Sends a signal, such as {@code TERM}, to this process alone. */
  void signal(String name) {
    send(name, pid());
    if (name.equals("STOP")) {
      ProcessTree.awaitStopped(pid());
    }
  }

  /** A negative pid means a process group. */
  static void send(String signal, long pid) {
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -s " + signal + " -- " + pid);
    assertThat(Sandbox.unchecked(kill::start).onExit().join().exitValue()).as("kill").isZero();
  }

  /** Kills the process and its descendants. */
  void kill() {
    List<ProcessHandle> descendants =
        process.isAlive() ? process.descendants().toList() : List.of();
    // For one that ended long ago, onExit would wait for whoever has its pid now.
    if (process.isAlive()) {
      process.destroyForcibly().onExit().join();
    }
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public String toString() {
    return "%s%nout: %s%nerr: %s%n".formatted(command, shortened(out()), shortened(err()));
  }

  private static String shortened(String text) {
    return text.substring(Math.max(0, text.length() - 2000));
  }
}
