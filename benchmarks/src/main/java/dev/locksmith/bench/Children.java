package dev.locksmith.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Processes and their scratch folder, which go when this is closed or the JVM exits. */
final class Children implements AutoCloseable {
  private static final int STOP_SECONDS = 10;

  final Path folder = Files.createTempDirectory("locksmith-bench-");
  private final Deque<Process> started = new ArrayDeque<>();

  Children() throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Starts it on this JVM's Java, and with none of the user's own server settings. */
  synchronized Process start(ProcessBuilder command) throws IOException {
    Map<String, String> variables = command.environment();
    variables.keySet().removeIf(name -> name.matches("LOCKSMITH_(?!JAVA_OPTS).*"));
    CloudStandIns.confine(variables, folder);
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    Process process = command.start();
    started.push(process);
    return process;
  }

  /** Runs a command to its end, and returns what it printed. */
  String output(String... command) throws IOException, InterruptedException {
    Process process = start(new ProcessBuilder(command).redirectErrorStream(true));
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command[0] + " failed: " + output);
    }
    return output;
  }

  @Override
  public synchronized void close() {
    // TERM comes first, so that a profiler can write its recording.
    started.forEach(Process::destroy);
    while (!started.isEmpty()) {
      Process process = started.pop();
      process.onExit().completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS).join();
      process.destroyForcibly().onExit().join();
    }
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
