package dev.locksmith.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The servers that make up one store, which are started and closed together.
 *
 * <pre>{@code
 * try (Ensemble redis = new SentinelEnsemble(Routes.DIRECT).start()) {
 *   Locks.connect(redis.uri());
 * }
 * }</pre>
 */
public abstract class Ensemble implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int ANSWER_MILLIS = 10_000;

  protected final Routes routes;
  private final List<StoreServer> servers = new ArrayList<>();

  protected Ensemble(Routes routes) {
    this.routes = routes;
  }

  /** Returns the URI for Locksmith. */
  public abstract String uri();

  /** Says whether a server takes the writes. Ask only while the ensemble is healthy. */
  public abstract boolean leads(StoreServer server);

  /** Prepares and launches the servers, and introduces them to each other. */
  protected abstract void launch();

  /** Says whether every server has its place, so that any one could fail. */
  protected abstract boolean isHealthy();

  /** Starts the servers, and returns when they are healthy. */
  public final Ensemble start() {
    try {
      launch();
      awaitHealthy();
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns the servers, in the order in which they were prepared. */
  public final List<StoreServer> servers() {
    return List.copyOf(servers);
  }

  /** Waits until every server has its place, as after a fault. */
  public final void awaitHealthy() {
    await("all servers have their places", this::isHealthy);
  }

  @Override
  public void close() {
    servers.forEach(StoreServer::close);
  }

  protected final List<StoreServer> prepare(String kind, int count) {
    for (int i = 0; i < count; i++) {
      servers.add(StoreServer.prepare(kind));
    }
    return servers().subList(servers.size() - count, servers.size());
  }

  protected final String addressesOf(List<StoreServer> some) {
    return some.stream().map(routes::to).collect(joining(","));
  }

  /** Waits for a condition. If it never comes, the failure has the end of each server's log. */
  protected final void await(String what, BooleanSupplier condition) {
    long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - giveUpAt > 0) {
        throw new IllegalStateException(
            servers.stream()
                .map(Ensemble::endOfLog)
                .collect(joining("\n", "never came true: " + what + "\n", "")));
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
    }
  }

  private static String endOfLog(StoreServer server) {
    String log = server.log();
    return server + ":\n" + log.substring(Math.max(0, log.length() - 1500));
  }

  /** Runs a store's own tool, and returns all that it printed. */
  protected static String run(List<String> command) {
    List<String> bounded = new ArrayList<>(List.of("timeout", "60"));
    bounded.addAll(command);
    try (InputStream out =
        new ProcessBuilder(bounded).redirectErrorStream(true).start().getInputStream()) {
      return new String(out.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the status and a successful reply's body, as in "200 ok", or "" for no answer. */
  protected static String httpGet(int port, String path) {
    try {
      HttpURLConnection http =
          (HttpURLConnection)
              URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
      http.setReadTimeout(ANSWER_MILLIS);
      int status = http.getResponseCode();
      return status
          + " "
          + (status == 200 ? new String(http.getInputStream().readAllBytes(), UTF_8) : "");
    } catch (IOException noAnswer) {
      return "";
    }
  }
}
