package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceContext;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A web application with JPA and default settings, whose own work takes its whole pool. */
class BusyPoolTest extends DatabaseTest {
  private static final int POOL_SIZE = 10;
  private static ConfigurableApplicationContext context;

  @EnableAutoConfiguration
  static class Accounts {
    @PersistenceContext EntityManager entities;

    @Locked("account/#{#id}")
    @Transactional
    public void deposit(int id, Runnable first) {
      first.run();
      entities.find(Account.class, id).balance++;
    }
  }

  @RestController
  static class Deposits {
    private final CountDownLatch full = new CountDownLatch(POOL_SIZE);
    @PersistenceContext EntityManager entities;
    @Autowired Accounts accounts;

    /** Open-in-view keeps the connection of the first read until the request ends. */
    @PostMapping("/{id}")
    void deposit(@PathVariable int id) {
      entities.find(Account.class, id);
      arrive(full);
      accounts.deposit(id, () -> {});
    }
  }

  @BeforeAll
  static void start() {
    context =
        application(Accounts.class, Deposits.class)
            .properties(
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                "locksmith.ttl=4s")
            .run();
  }

  @AfterAll
  static void stop() {
    if (context != null) {
      context.close();
    }
  }

  private static void arrive(CountDownLatch all) {
    all.countDown();
    ContextTest.until(() -> all.getCount() == 0);
  }

  private static <T> List<T> all(int count, IntFunction<CompletableFuture<T>> start) {
    return IntStream.range(0, count)
        .mapToObj(id -> start.apply(id).orTimeout(60, TimeUnit.SECONDS))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  @Test
  void requestsThatHoldAConnectionInViewAllFinish() {
    String site = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    HttpClient client = HttpClient.newHttpClient();
    var post = HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.noBody());
    IntFunction<HttpRequest> request = id -> post.uri(URI.create(site + "/" + id)).build();
    assertThat(all(30, id -> client.sendAsync(request.apply(id), BodyHandlers.discarding())))
        .extracting(HttpResponse::statusCode)
        .containsOnly(200);
    assertThat(total()).isEqualTo(30);
  }

  @Test
  void callersInTransactionsAllFinish() {
    CountDownLatch full = new CountDownLatch(POOL_SIZE);
    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
    IntFunction<Runnable> caller =
        id ->
            () ->
                transaction.executeWithoutResult(
                    status -> {
                      arrive(full);
                      context.getBean(Accounts.class).deposit(id, () -> {});
                    });
    all(POOL_SIZE, id -> CompletableFuture.runAsync(caller.apply(id), threads));
    assertThat(total()).isEqualTo(POOL_SIZE);
  }

  @Test
  void leasesOutliveTheirTtlWhileStatementsFillThePool() {
    CountDownLatch full = new CountDownLatch(POOL_SIZE);
    Runnable slow =
        () -> {
          arrive(full);
          SharedEntityManagerCreator.createSharedEntityManager(
                  context.getBean(EntityManagerFactory.class))
              .createNativeQuery("SELECT 1 FROM pg_sleep(5)")
              .getResultList();
        };
    Accounts accounts = context.getBean(Accounts.class);
    all(POOL_SIZE, id -> CompletableFuture.runAsync(() -> accounts.deposit(id, slow), threads));
    assertThat(total()).isEqualTo(POOL_SIZE);
  }
}
