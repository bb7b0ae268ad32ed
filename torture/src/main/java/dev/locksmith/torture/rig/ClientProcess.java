package dev.locksmith.torture.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.testservers.ProcessTree;
import dev.locksmith.torture.history.Event;
import dev.locksmith.torture.workload.WorkOrder;
import dev.locksmith.torture.workload.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs one {@link Workload} process at a time, and passes its events on. */
final class ClientProcess {
  final String name;

  private final Path hostsFile;
  private final WorkOrder order;
  private final EventLog log;
  private int starts;
  private @Nullable Process process;
  private volatile boolean connected;

  ClientProcess(String name, Path hostsFile, WorkOrder order, EventLog log) {
    this.name = name;
    this.hostsFile = hostsFile;
    this.order = order;
    this.log = log;
  }

  synchronized void start(long seed) {
    starts++;
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xlog:disable",
                "-XX:+DisplayVMOutputToStderr",
                "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                "-Djdk.net.hosts.file=" + hostsFile,
                "-Djava.io.tmpdir=" + hostsFile.getParent(),
                Workload.class.getName(),
                processName(),
                "" + seed));
    command.addAll(order.arguments());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectError(hostsFile.resolveSibling(processName() + ".log").toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    try {
      Process started = builder.start();
      process = started;
      new Thread(() -> started.inputReader(UTF_8).lines().map(Event::parse).forEach(this::hear))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void hear(Event event) {
    log.add(event);
    if (event.kind() == Event.Kind.CONNECTED) {
      connected = true;
    }
  }

  private synchronized String processName() {
    return name + starts;
  }

  /** Says whether an event is of the current process. */
  boolean made(Event event) {
    return event.call().startsWith(processName() + ".");
  }

  boolean isConnected() {
    return connected;
  }

  synchronized Process process() {
    return Objects.requireNonNull(process);
  }

  synchronized void requireAlive() {
    if (process != null && !process.isAlive()) {
      throw new IllegalStateException(processName() + " has ended; see its log");
    }
  }

  void order(String line) {
    try {
      process().getOutputStream().write((line + "\n").getBytes(UTF_8));
      process().getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void kill() {
    if (process != null) {
      ProcessTree.kill(process);
      process = null;
      connected = false;
      log.note(Event.Kind.KILLED, processName());
    }
  }
}
