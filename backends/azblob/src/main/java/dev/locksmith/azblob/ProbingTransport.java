package dev.locksmith.azblob;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.util.Context;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ConnectionPool;
import dev.locksmith.support.Daemons;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import reactor.core.publisher.Mono;

/**
 * The JDK's HTTP client, which keeps idle connections for longer than firewalls do, and cannot be
 * told to drop them. Every step starts with a read. If that meets silence after an idle time, it is
 * sent again through a new client, which then takes the old one's place.
 */
final class ProbingTransport implements HttpClient {
  /**
   * The SDK's shared threads refuse all work once the JVM begins to shut down, while jobs may still
   * be running and their leases need renewing.
   */
  static final ExecutorService THREADS =
      Executors.newCachedThreadPool(task -> Daemons.create("azure", task));

  private static final class JdkPool {
    final HttpClient client =
        new JdkHttpClientBuilder()
            .connectionTimeout(StoreSettings.STEP_TIMEOUT)
            .responseTimeout(StoreSettings.STEP_TIMEOUT)
            .executor(THREADS)
            // The SDK would time the reads on its shared threads.
            .readTimeout(Duration.ZERO)
            .build();
    volatile boolean hasAnswered;
    volatile long answeredAt;

    Mono<HttpResponse> send(HttpRequest request, Context context) {
      return client
          .send(request, context)
          .map(HttpResponse::buffer)
          .delayUntil(HttpResponse::getBodyAsByteArray)
          .timeout(StoreSettings.STEP_TIMEOUT)
          .doOnNext(
              answer -> {
                answeredAt = System.nanoTime();
                hasAnswered = true;
              });
    }

    boolean hasBeenIdle() {
      return hasAnswered && System.nanoTime() - answeredAt > ConnectionPool.TRUSTED_FOR.toNanos();
    }
  }

  private volatile JdkPool pool = new JdkPool();

  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    return send(request, Context.NONE);
  }

  @Override
  public Mono<HttpResponse> send(HttpRequest request, Context context) {
    JdkPool used = pool;
    Mono<HttpResponse> answer = used.send(request, context);
    return request.getHttpMethod() == HttpMethod.GET && used.hasBeenIdle()
        ? answer
            .timeout(ConnectionPool.PROBE_TIMEOUT)
            .onErrorResume(TimeoutException.class, e -> successorOf(used).send(request, context))
        : answer;
  }

  private synchronized JdkPool successorOf(JdkPool silent) {
    if (pool.equals(silent)) {
      pool = new JdkPool();
    }
    return pool;
  }
}
