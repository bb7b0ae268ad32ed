package dev.locksmith.cli.ui;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves the page and its {@link Api} on loopback, behind a {@link Guard}. */
public final class Dashboard implements AutoCloseable {
  private record Reply(int status, String type, String body) {
    static Reply text(int status, String text) {
      return new Reply(status, "text/plain", text);
    }
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Guard guard = new Guard();
  private final HttpServer server;
  private final Api api;

  private Dashboard(Locks locks, String uri, int port) throws IOException {
    api = new Api(locks, uri, threads);
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** Starts to serve the locks at this URI. Port 0 means any that is free. */
  public static Dashboard open(Locks locks, String uri, int port) {
    // The JDK's server has no other way to bound what callers without the secret can tie up.
    System.setProperty("jdk.httpserver.maxConnections", "256");
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    try {
      return new Dashboard(locks, uri, port);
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
      Reply reply = answer(exchange);
      Guard.protect(exchange.getResponseHeaders());
      exchange.getResponseHeaders().set("Content-Type", reply.type() + "; charset=utf-8");
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private Reply answer(HttpExchange exchange) throws IOException, InterruptedException {
    try {
      guard.requireOwnSite(exchange.getRequestHeaders());
      return switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath()) {
        case "GET /" -> file("index.html", "text/html");
        case "GET /dashboard.js" -> file("dashboard.js", "text/javascript");
        case "GET /dashboard.css" -> file("dashboard.css", "text/css");
        case "GET /icon.svg" -> file("icon.svg", "image/svg+xml");
        default -> callApi(exchange);
      };
    } catch (Refusal refusal) {
      return Reply.text(refusal.status, String.valueOf(refusal.getMessage()));
    } catch (IllegalArgumentException e) {
      return Reply.text(HTTP_BAD_REQUEST, Failure.of(e).line());
    } catch (RuntimeException e) {
      return Reply.text(HTTP_UNAVAILABLE, Failure.of(e).line());
    }
  }

  private Reply callApi(HttpExchange exchange) throws IOException, InterruptedException {
    guard.requireSecret(exchange.getRequestHeaders());
    String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    return switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath()) {
      case "GET /api/state" ->
          new Reply(
              HTTP_OK,
              "application/json",
              api.state(
                  parameter(query, "search"),
                  Listing.Order.valueOf(parameter(query, "order").toUpperCase(Locale.ROOT)),
                  Integer.parseInt(parameter(query, "offset"))));
      case "POST /api/evict" ->
          Reply.text(
              HTTP_OK,
              api.evict(parameter(query, "name"), Long.parseLong(parameter(query, "token"))));
      default -> Reply.text(HTTP_NOT_FOUND, "There is no such page.");
    };
  }

  private static String parameter(String query, String name) {
    for (String pair : query.split("&", -1)) {
      if (pair.startsWith(name + "=")) {
        return URLDecoder.decode(pair.substring(name.length() + 1), UTF_8);
      }
    }
    throw new IllegalArgumentException("the request has no " + name);
  }

  private static Reply file(String name, String type) throws IOException {
    try (InputStream in = requireNonNull(Dashboard.class.getResourceAsStream(name))) {
      return new Reply(HTTP_OK, type, new String(in.readAllBytes(), UTF_8));
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
