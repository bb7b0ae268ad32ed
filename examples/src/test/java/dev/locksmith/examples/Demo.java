package dev.locksmith.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.testservers.Ports;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.Assumptions;

/** One {@code examples/run EXAMPLE}. Its processes share a pipe, so lines are in order of time. */
final class Demo implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Ports ports = Ports.reserve();
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final Process script;
  private final Thread reader;

  Demo(String example) throws IOException {
    ProcessBuilder run = new ProcessBuilder("./run", example).redirectErrorStream(true);
    run.environment().put("EXAMPLE_PORT", String.valueOf(ports.first()));
    script = run.start();
    reader = new Thread(() -> script.inputReader(UTF_8).lines().forEach(lines::add));
    reader.start();
  }

  /** Waits until the lines so far meet the condition, and returns them. */
  List<String> awaitLines(Predicate<List<String>> condition) {
    try {
      await().atMost(PATIENCE).until(() -> !reader.isAlive() || condition.test(lines));
    } catch (RuntimeException e) {
      throw new AssertionError(String.join("\n", lines), e);
    }
    Assumptions.assumeTrue(
        "true".equals(System.getenv("CI")) || !lines.toString().contains("is not installed"),
        "run scripts/test-servers/install");
    List<String> seen = List.copyOf(lines);
    assertThat(condition.test(seen)).as("%s", seen).isTrue();
    return seen;
  }

  /** Waits for a successful end, and returns all lines. */
  List<String> awaitEnd() throws InterruptedException {
    List<String> all = awaitLines(unused -> !reader.isAlive());
    assertThat(script.waitFor()).as("%s", all).isZero();
    return all;
  }

  /** Returns one of this demo's own processes. */
  ProcessHandle process(long pid) {
    return script.descendants().filter(child -> child.pid() == pid).findAny().orElseThrow();
  }

  /** Stops the script, which must leave nothing running. */
  @Override
  public void close() throws InterruptedException {
    List<ProcessHandle> started = script.children().toList();
    try (ports) {
      script.toHandle().destroy();
      assertThat(script.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(started).noneMatch(ProcessHandle::isAlive);
    } finally {
      started.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
