package dev.locksmith.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.BlockingStore.Watch;
import dev.locksmith.spi.Causes;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.ResponseInfo;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Requests to one of a store's servers. When that one fails, later requests go to the next. */
public final class HttpApi implements AutoCloseable {
  /** How long a server is asked to keep a watch open. It bounds the life of a dead one. */
  public static final Duration WATCH_TIME = Duration.ofSeconds(50);

  /** With others to turn to, a silent server must not use up a lease or a caller's patience. */
  private static final Duration FAILOVER_TIMEOUT = Duration.ofSeconds(2);

  /** Each costs two threads and a connection, and Consul allows a host 200 of those. */
  private static final int MOST_WATCHES = 64;

  /** One request; an empty body is none. */
  public record Request(String method, String path, Map<String, String> headers, String body) {}

  /** Work that speaks to the store. */
  public interface Call<T> {
    T run() throws StoreException;
  }

  private final String product;
  private final List<URI> roots;
  private final Transport transport;
  private final AtomicInteger current = new AtomicInteger();
  private final Semaphore watches = new Semaphore(MOST_WATCHES);

  /** Takes the application's client, or null to make one. */
  public HttpApi(String product, Endpoints endpoints, @Nullable HttpClient borrowed) {
    if (borrowed != null && endpoints.tls() != null) {
      throw new IllegalArgumentException(
          "the URI names TLS files, but your HttpClient has its own TLS: use protocol=https");
    }
    this.product = product;
    roots = endpoints.roots();
    transport = borrowed != null ? new Transport(borrowed) : new Transport(endpoints.tls());
  }

  /** Opens a store on the first server that answers. On failure, closes this. */
  public Store open(Call<Store> opening) throws StoreException {
    for (int tried = 1; ; tried++) {
      try {
        return opening.run();
      } catch (StoreException | RuntimeException e) {
        if (tried == roots.size() || !(e instanceof StoreException step) || step.isRefusal()) {
          close();
          throw e;
        }
      }
    }
  }

  public Reply send(Request request) throws StoreException {
    Duration timeout = roots.size() > 1 ? FAILOVER_TIMEOUT : StoreSettings.STEP_TIMEOUT;
    int server = current.get();
    boolean healthy = false;
    try {
      Reply reply = exchange(server, request, BodyHandlers.ofString(UTF_8), timeout);
      healthy = reply.status() < 500;
      return reply;
    } finally {
      if (!healthy) {
        current.compareAndSet(server, (server + 1) % roots.size());
      }
    }
  }

  /** Sends a request that the server answers only when something changes. */
  public Reply await(Request request) throws StoreException {
    return exchange(current.get(), request, BodyHandlers.ofString(UTF_8), watchTimeout());
  }

  /** Reads a streamed reply to its end, calling {@code news} as each part comes. */
  public void stream(Request request, Runnable news) throws StoreException {
    BodyHandler<Void> parts = BodyHandlers.ofByteArrayConsumer(part -> news.run());
    exchange(current.get(), request, parts, watchTimeout());
  }

  /** Repeats a long poll in the background, and calls {@code changed} when it gives true. */
  public Watch watch(Call<Boolean> poll, Runnable changed) throws StoreException {
    if (!watches.tryAcquire()) {
      throw StoreException.outage("too many names are watched already", null);
    }
    Future<?> polling =
        transport.threads.submit(
            () -> {
              while (!Thread.currentThread().isInterrupted()) {
                if (pollOnce(poll)) {
                  changed.run();
                } else {
                  TimeUnit.SECONDS.sleep(1);
                }
              }
              return null;
            });
    return () -> {
      polling.cancel(true);
      watches.release();
    };
  }

  @Override
  public void close() {
    transport.close();
  }

  private static boolean pollOnce(Call<Boolean> poll) {
    try {
      return poll.run();
    } catch (StoreException e) {
      // Watches are hints, and the steps report a store that is failing.
      return false;
    }
  }

  private static Duration watchTimeout() {
    return WATCH_TIME.plusSeconds(10);
  }

  private <T> Reply exchange(int index, Request request, BodyHandler<T> handler, Duration timeout)
      throws StoreException {
    URI root = roots.get(index);
    String server = product + " at " + root;
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create(root + request.path()))
            .version(HttpClient.Version.HTTP_1_1)
            .method(request.method(), BodyPublishers.ofString(request.body()));
    request.headers().forEach(builder::header);
    AtomicReference<ResponseInfo> head = new AtomicReference<>();
    BodyHandler<T> noting =
        info -> {
          head.set(info);
          return handler.apply(info);
        };
    // The client's own timeout stops at the headers, and would let a stalled body hang for ever.
    Future<HttpResponse<?>> sending =
        transport.threads.submit(() -> transport.client.send(builder.build(), noting));
    try {
      HttpResponse<?> response = sending.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
      String body = response.body() instanceof String text ? text : "";
      return new Reply(server, response.statusCode(), response.headers(), body);
    } catch (ExecutionException e) {
      ResponseInfo error = head.get();
      if (error != null && error.statusCode() >= 400) {
        // etcd ends its errors with trailers, on which the JDK's client fails and drops the body.
        return new Reply(server, error.statusCode(), error.headers(), "");
      }
      throw failure(server, e);
    } catch (TimeoutException e) {
      throw StoreException.outage(server + " did not answer in time", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.outage("interrupted while asking " + server, e);
    } finally {
      sending.cancel(true);
    }
  }

  private static StoreException failure(String server, ExecutionException failure) {
    String words = "the connection failed";
    for (Throwable cause : Causes.chain(Causes.unwrapped(failure))) {
      if (cause instanceof CertificateException) {
        return StoreException.refusal(
            "%s has a certificate that cannot be trusted (check ca_cert and the host name): %s"
                .formatted(server, cause.getMessage()),
            failure.getCause());
      } else if (cause instanceof UnresolvedAddressException) {
        words = "its host name is unknown";
      } else if (cause.getMessage() != null) {
        words = cause.getMessage();
      } else if (cause instanceof ConnectException) {
        words = "connection refused";
      }
    }
    return StoreException.outage(server + " cannot be reached: " + words, failure.getCause());
  }
}
