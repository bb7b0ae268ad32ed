package dev.locksmith.dist;

import dev.locksmith.testservers.Ports;
import java.util.ArrayList;
import java.util.List;

/** The real {@code locksmith} command, on a free port, with its data in a sandbox. */
final class ServerProcess implements AutoCloseable {
  private final Sandbox box;
  private final Ports ports = Ports.reserve();
  private final List<String> variables;
  private Launched process;

  /** Starts it with any further {@code NAME=value} settings, and returns when it listens. */
  ServerProcess(Sandbox box, String... variables) {
    this.box = box;
    this.variables = List.of(variables);
    start();
  }

  int port() {
    return ports.first();
  }

  String uri() {
    return "locksmith://127.0.0.1:" + port();
  }

  long pid() {
    return process.pid();
  }

  /** Crashes it with SIGKILL. */
  void kill() {
    process.kill();
  }

  /** Starts it on the data that it had. */
  void start() {
    List<String> command = new ArrayList<>(List.of("env", "JAVA_OPTS=-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("LOCKSMITH_PORT=" + port(), "LOCKSMITH_DATA_DIR=data-" + port()));
    command.addAll(variables);
    command.add("locksmith");
    process = box.start(command);
    box.awaitThat("it listens", () -> (process.out() + process.err()).contains("Listening on"));
  }

  @Override
  public void close() {
    kill();
    ports.close();
  }
}
