package dev.locksmith.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * A real store on 127.0.0.1, with ports and a scratch folder of its own. The script {@code
 * scripts/test-servers/start} lists the kinds, and says what their arguments mean. A kind that is
 * missing is treated as {@link Installed} says.
 *
 * <pre>{@code
 * try (StoreServer redis = StoreServer.start("redis", "--appendonly", "yes")) {
 *   Locks.connect("redis://" + redis.address());
 * }
 * }</pre>
 */
public final class StoreServer implements AutoCloseable {
  private static final Duration READY_WITHIN = Duration.ofMinutes(3);
  private static final int NOT_INSTALLED = 127;
  private static final Set<StoreServer> OPEN = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(StoreServer::close)));
  }

  private final String kind;
  private final Ports ports;
  private final Path dir;
  private volatile List<String> arguments = List.of();
  private volatile List<String> wrapper = List.of();
  private volatile @Nullable Process process;

  private StoreServer(String kind, Ports ports, Path dir) {
    this.kind = kind;
    this.ports = ports;
    this.dir = dir;
  }

  /** Starts a server, and returns when it is ready. */
  public static StoreServer start(String kind, String... arguments) {
    return prepare(kind).launch(arguments).awaitReady();
  }

  /** Gives a server its ports and folder, for arguments or files that need them. Then launch it. */
  public static StoreServer prepare(String kind) {
    if (Installed.isQuickRun()) {
      throw new TestAbortedException("a quick run starts no " + kind);
    }
    try {
      Path dir = Files.createTempDirectory("locksmith-" + kind + "-");
      StoreServer server = new StoreServer(kind, Ports.reserve(), dir);
      OPEN.add(server);
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the process without waiting, as the members of a cluster must. Its data is kept. */
  public synchronized StoreServer launch(String... arguments) {
    // A test that goes on while its JVM shuts down must leave no server behind.
    if (isRunning() || !OPEN.contains(this)) {
      throw new IllegalStateException(this + " is running, or closed");
    }
    this.arguments = List.of(arguments);
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(List.of(script().toString(), kind, "" + port(), dir.toString()));
    command.addAll(this.arguments);
    try {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(logFile().toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Waits until the server takes requests. If it never does, closes it and shows its log. */
  public StoreServer awaitReady() {
    Pattern ready = Pattern.compile(readyLine());
    long giveUpAt = System.nanoTime() + READY_WITHIN.toNanos();
    while (!(ready.matcher(log()).find() && isListening())) {
      if (!isRunning() || System.nanoTime() - giveUpAt > 0) {
        boolean missing = !isRunning() && process().exitValue() == NOT_INSTALLED;
        String log = log();
        close();
        throw missing
            ? Installed.missing(kind)
            : new IllegalStateException(this + " did not start:\n" + log);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
    }
    return this;
  }

  /** Returns the port for clients. It is the first of a block of {@link Ports}. */
  public int port() {
    return ports.first();
  }

  /** Returns {@code 127.0.0.1:port}. */
  public String address() {
    return "127.0.0.1:" + port();
  }

  /** Returns the scratch folder. Files put there before a launch are readable by the server. */
  public Path dir() {
    return dir;
  }

  /** Returns what the server has printed since its last launch. */
  public String log() {
    try {
      return new String(Files.readAllBytes(logFile()), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Says whether the process exists, paused or not. */
  public boolean isRunning() {
    Process current = process;
    return current != null && current.isAlive();
  }

  /** Freezes the server: connections stay open, and nothing is answered. */
  public void pause() {
    ProcessTree.pause(process());
  }

  /** Ends a {@link #pause}. */
  public void resume() {
    ProcessTree.resume(process());
  }

  /** Crashes the server with SIGKILL, if it runs, and returns when it is gone. */
  public void kill() {
    if (isRunning()) {
      ProcessTree.kill(process());
    }
  }

  /**
   * Asks the server to end by a signal, such as {@code TERM}, and kills it if that takes a minute.
   *
   * @return its exit status
   */
  public int stop(String signal) {
    ProcessTree.signal(signal, Stream.of(process().toHandle()));
    process().onExit().completeOnTimeout(process(), 1, TimeUnit.MINUTES).join();
    kill();
    return process().exitValue();
  }

  /** Kills the server if it runs, and brings it back with the same ports, arguments and data. */
  public void restart() {
    kill();
    relaunch().awaitReady();
  }

  /** Launches it with its last arguments. */
  public StoreServer relaunch() {
    return launch(arguments.toArray(String[]::new));
  }

  /**
   * Restarts it with its wall clock ahead. Servers in Go read the clock directly, and are immune.
   */
  public void restartWithClockAhead(Duration time) {
    Installed.require("datefudge");
    wrapper = List.of("datefudge", "+" + time.toSeconds() + " seconds");
    restart();
  }

  /** Kills the server and deletes its folder. */
  @Override
  public synchronized void close() {
    if (!OPEN.remove(this)) {
      return;
    }
    if (kind.equals("postgres") && isRunning()) {
      // Killed outright, it would leave its shared memory behind.
      resume();
      stop("QUIT");
    }
    kill();
    if (kind.equals("seaweedfs")) {
      deleteSeaweedSockets();
    }
    ports.close();
    ScratchFiles.delete(dir);
  }

  /** SeaweedFS names a socket in /tmp after each of its eight ports, and has no option for that. */
  private void deleteSeaweedSockets() {
    String own =
        IntStream.range(port(), port() + 8)
            .mapToObj(String::valueOf)
            .collect(Collectors.joining(","));
    try (var sockets =
        Files.newDirectoryStream(Path.of("/tmp"), "seaweedfs-*-{" + own + "}.sock")) {
      for (Path socket : sockets) {
        Files.delete(socket);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return kind + " on " + address();
  }

  /** Most servers open their port before they serve. */
  private String readyLine() {
    return switch (kind) {
      case "redis" -> "Ready to accept connections";
      case "postgres" -> "ready to accept (read.only )?connections";
      case "pgbouncer" -> "process up";
      case "mariadb", "mysql" -> "d: ready for connections";
      case "zookeeper" -> "Using checkIntervalMs";
      case "etcd" -> "ready to serve client requests";
      case "consul" -> "New leader elected";
      case "consul-member" -> "Consul agent running";
      case "locksmith" -> "Listening on";
      case "mongo", "mongo-rs" -> "Waiting for connections";
      case "seaweedfs" -> "Start Seaweed S3 API Server";
      case "kube-apiserver" -> "Serving securely on";
      default -> "";
    };
  }

  private boolean isListening() {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port()).close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  private Process process() {
    return Objects.requireNonNull(process, "the server was never launched");
  }

  private Path logFile() {
    return dir.resolve("server.log");
  }

  private static Path script() {
    for (Path dir = Path.of("").toAbsolutePath(); dir != null; dir = dir.getParent()) {
      Path script = dir.resolve("scripts/test-servers/start");
      if (Files.exists(script)) {
        return script;
      }
    }
    throw new IllegalStateException("run the tests from inside the checkout");
  }
}
