package dev.locksmith.cli.ui;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.ui.DashboardSite.PageRequest;
import dev.locksmith.cli.ui.DashboardSite.PageResponse;
import dev.locksmith.cli.ui.DashboardSite.Powers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves a {@link DashboardSite} on loopback, behind a {@link Guard}. */
public final class Dashboard implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Guard guard = new Guard();
  private final HttpServer server;
  private final DashboardSite site;

  private Dashboard(Locks locks, String uri, String prefix, int port, Powers powers)
      throws IOException {
    site = new DashboardSite(locks, uri, prefix, powers);
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** Starts to serve the locks at this URI and prefix. Port 0 means any that is free. */
  public static Dashboard open(Locks locks, String uri, String prefix, int port, Powers powers) {
    // The JDK's server has no other way to bound what callers without the secret can tie up.
    System.setProperty("jdk.httpserver.maxConnections", "256");
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    try {
      return new Dashboard(locks, uri, prefix, port, powers);
    } catch (IOException e) {
      throw new Failure(
          ExitStatus.UNAVAILABLE,
          "cannot listen on port " + port + " (" + e.getMessage() + "): choose another --port");
    }
  }

  /** Returns the page's address. The secret is its fragment, which a browser never sends. */
  public String link() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/#" + guard.secret();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      PageResponse response = answer(exchange);
      response.headers().forEach(exchange.getResponseHeaders()::set);
      byte[] body = response.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(response.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private PageResponse answer(HttpExchange exchange) {
    if (!guard.isOwnSite(exchange.getRequestHeaders())) {
      return PageResponse.text(
          HTTP_FORBIDDEN, "This page answers only itself, at 127.0.0.1 or localhost.");
    }
    URI target = exchange.getRequestURI();
    return site.answer(
            new PageRequest(
                exchange.getRequestMethod(),
                target.getRawPath().substring(1),
                requireNonNullElse(target.getRawQuery(), ""),
                guard.hasSecret(exchange.getRequestHeaders())))
        .join();
  }

  @Override
  public void close() {
    server.stop(0);
    site.close();
    threads.shutdownNow();
  }
}
