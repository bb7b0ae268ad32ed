package dev.locksmith.http;

import dev.locksmith.spi.StoreSettings;
import java.net.http.HttpClient;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP client with the threads that serve it.
 *
 * <p>Java 17's client has no close, but its selector thread closes every connection and ends when
 * interrupted. That thread joins the group of the one that builds the client, which is how it is
 * told from the application's own.
 */
final class Transport implements AutoCloseable {
  private static final ThreadGroup SELECTORS = new ThreadGroup("locksmith-http");

  final ExecutorService threads = Executors.newCachedThreadPool(Transport::daemon);
  final HttpClient client;
  private final List<Thread> selectors;

  /** Borrows a client, which is left running. */
  Transport(HttpClient client) {
    this.client = client;
    selectors = List.of();
  }

  Transport(@Nullable SSLContext tls) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(StoreSettings.STEP_TIMEOUT)
            .executor(threads);
    if (tls != null) {
      builder.sslContext(tls);
    }
    synchronized (Transport.class) {
      List<Thread> before = selectorsNow();
      client =
          CompletableFuture.supplyAsync(builder::build, task -> new Thread(SELECTORS, task).start())
              .join();
      selectors = selectorsNow().stream().filter(thread -> !before.contains(thread)).toList();
    }
  }

  @Override
  public void close() {
    selectors.forEach(Thread::interrupt);
    threads.shutdownNow();
  }

  private static List<Thread> selectorsNow() {
    Thread[] found = new Thread[SELECTORS.activeCount() + 1];
    SELECTORS.enumerate(found);
    return Arrays.stream(found).filter(Objects::nonNull).toList();
  }

  /** Outside {@link #SELECTORS}, even when a selector asks for it. */
  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(SELECTORS.getParent(), task, "locksmith-http");
    thread.setDaemon(true);
    return thread;
  }
}
