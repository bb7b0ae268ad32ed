package dev.locksmith.cli.ui;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.Locks;
import dev.locksmith.cli.program.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The dashboard for any HTTP server: a request in, a response out. The page's links are relative,
 * so it can live under any path that ends with a slash. It asks the store nothing until somebody
 * looks.
 */
public final class DashboardSite implements AutoCloseable {
  /** Each has a thread, and an eviction keeps its own for up to a ttl. */
  private static final int MOST_CALLS_AT_ONCE = 64;

  private static final int HISTORIES_AT_ONCE = 4;
  private static final List<String> FILES =
      List.of(
          "index.html",
          "icon.svg",
          "dashboard.css",
          "tables.css",
          "dashboard.js",
          "actions.js",
          "elements.js",
          "jobs.js",
          "locks.js",
          "server.js",
          "words.js");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "svg", "image/svg+xml", "css", "text/css", "js", "text/javascript");

  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  /** What those who have the secret may do. */
  public enum Powers {
    READ_ONLY,
    EVICT
  }

  /**
   * One request. None has a body.
   *
   * @param path what follows the dashboard's own path, such as "" or {@code api/state}
   * @param query still percent-encoded, or empty
   * @param authorized whether its {@code Authorization: Bearer} header has the server's secret
   */
  public record PageRequest(String method, String path, String query, boolean authorized) {
    String parameter(String name) {
      return find(name)
          .orElseThrow(() -> new IllegalArgumentException("the request has no " + name));
    }

    String parameter(String name, String byDefault) {
      return find(name).orElse(byDefault);
    }

    private Optional<String> find(String name) {
      return Stream.of(query.split("&", -1))
          .filter(pair -> pair.startsWith(name + "="))
          .findFirst()
          .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8));
    }
  }

  /** One response, whose body is to be sent as UTF-8. */
  public record PageResponse(int status, String type, String body) {
    static PageResponse text(int status, String text) {
      return new PageResponse(status, "text/plain", text);
    }

    /** Returns the headers to send, which keep other sites from using the page. */
    public Map<String, String> headers() {
      return Map.of(
          "Content-Type", type + "; charset=utf-8",
          "Content-Security-Policy", CONTENT_POLICY,
          "Cross-Origin-Opener-Policy", "same-origin",
          "Cross-Origin-Resource-Policy", "same-origin",
          "X-Content-Type-Options", "nosniff",
          "Cache-Control", "no-store");
    }
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Semaphore calls = new Semaphore(MOST_CALLS_AT_ONCE);
  private final ExecutorService historyThreads = Executors.newFixedThreadPool(HISTORIES_AT_ONCE);
  private final Map<String, PageResponse> files =
      FILES.stream().collect(Collectors.toMap(name -> name, DashboardSite::file));
  private final Api api;

  /**
   * Shows the jobs and locks of this connection.
   *
   * @param uri the connection's, whose credentials never reach the page
   * @param prefix the connection's, or empty. The page names it, since environments look alike
   */
  public DashboardSite(Locks locks, String uri, String prefix, Powers powers) {
    api = new Api(locks, new Views(locks, uri, prefix, threads, historyThreads), powers);
  }

  /** Never blocks, and never fails: an error is a response too. */
  public CompletableFuture<PageResponse> answer(PageRequest request) {
    PageResponse file = files.get(request.path().isEmpty() ? "index.html" : request.path());
    if (file != null && request.method().equals("GET")) {
      return completedFuture(file);
    } else if (!request.authorized()) {
      return completedFuture(PageResponse.text(HTTP_UNAUTHORIZED, "That is not the secret."));
    } else if (!calls.tryAcquire()) {
      return completedFuture(PageResponse.text(HTTP_UNAVAILABLE, "The dashboard is too busy."));
    }
    return CompletableFuture.supplyAsync(() -> answerOrExplain(request), threads)
        .whenComplete((response, failure) -> calls.release());
  }

  private PageResponse answerOrExplain(PageRequest request) {
    try {
      return api.call(request);
    } catch (IllegalArgumentException e) {
      return PageResponse.text(HTTP_BAD_REQUEST, Failure.of(e).line());
    } catch (IOException | RuntimeException e) {
      return PageResponse.text(HTTP_UNAVAILABLE, Failure.of(e).line());
    } catch (InterruptedException closing) {
      return PageResponse.text(HTTP_UNAVAILABLE, "The dashboard was stopped.");
    }
  }

  private static PageResponse file(String name) {
    String type = requireNonNull(TYPES.get(name.substring(name.indexOf('.') + 1)));
    try (InputStream in = requireNonNull(DashboardSite.class.getResourceAsStream(name))) {
      return new PageResponse(HTTP_OK, type, new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Call it once no more requests come. It leaves the {@link Locks} open. */
  @Override
  public void close() {
    threads.shutdownNow();
    historyThreads.shutdownNow();
  }
}
