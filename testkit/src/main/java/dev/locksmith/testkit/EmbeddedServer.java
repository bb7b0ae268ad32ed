package dev.locksmith.testkit;

import dev.locksmith.server.LockServer;
import dev.locksmith.server.StartException;
import dev.locksmith.server.config.ServerConfig;
import dev.locksmith.server.node.Observer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A real lock server inside the test's JVM, on a free loopback port and a temporary data folder.
 *
 * <pre>{@code
 * try (EmbeddedServer server = EmbeddedServer.start();
 *     Locks locks = Locks.connect(server.uri())) {
 *   ...
 * }
 * }</pre>
 */
public final class EmbeddedServer implements AutoCloseable {
  /** Below the ports that the system hands to clients, so that a restart finds its own free. */
  private static final int FIRST_PORT = 10_000;

  private static final int LAST_PORT = 19_999;

  private final ServerConfig config;
  private LockServer server;

  private EmbeddedServer(ServerConfig config) throws StartException {
    this.config = config;
    server = LockServer.start(config, Observer.NONE);
  }

  /** Starts a server with the default settings. */
  public static EmbeddedServer start() {
    return start(Map.of());
  }

  /**
   * Starts a server with the given {@code LOCKSMITH_*} variables, other than its address and
   * folder.
   *
   * @throws IllegalArgumentException if one has a bad value
   */
  public static EmbeddedServer start(Map<String, String> variables) {
    try {
      Path folder = Files.createTempDirectory("locksmith-");
      try {
        return startOnAFreePort(variables, folder);
      } catch (RuntimeException e) {
        TempFolders.delete(folder);
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static EmbeddedServer startOnAFreePort(Map<String, String> variables, Path folder) {
    Map<String, String> all = new HashMap<>(variables);
    all.put("LOCKSMITH_BIND", "127.0.0.1");
    all.put("LOCKSMITH_DATA_DIR", folder.toString());
    for (int triesLeft = 20; ; triesLeft--) {
      all.put("LOCKSMITH_PORT", "" + ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT));
      try {
        return new EmbeddedServer(ServerConfig.read(all));
      } catch (StartException e) {
        if (triesLeft == 0 || !String.valueOf(e.getMessage()).startsWith("cannot listen")) {
          throw new IllegalStateException(e.getMessage(), e);
        }
      }
    }
  }

  /** Returns its port, which is the same after a restart. */
  public int port() {
    return config.clients().port();
  }

  /** Returns its URI, without options. */
  public String uri() {
    return (config.clients().tls() == null ? "locksmith" : "locksmiths") + "://127.0.0.1:" + port();
  }

  /** Stops it without a word to its clients, as a crash would. It keeps its data. */
  public synchronized void crash() {
    server.abort();
  }

  /** Crashes it if it is running, and starts it again on its data. */
  public synchronized void restart() {
    server.abort();
    try {
      server = LockServer.start(config, Observer.NONE);
    } catch (StartException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Stops it and deletes its data. */
  @Override
  public synchronized void close() {
    server.close();
    TempFolders.delete(config.dataDir());
  }
}
