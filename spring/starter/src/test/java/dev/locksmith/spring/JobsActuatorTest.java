package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Locks;
import dev.locksmith.memory.MemoryProvider;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.testkit.EmbeddedServer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class JobsActuatorTest extends FiringTest {
  @EnableAutoConfiguration
  static class Web {}

  private static HttpResponse<String> get(ConfigurableApplicationContext application, String path)
      throws Exception {
    String port = application.getEnvironment().getProperty("local.server.port");
    URI uri = URI.create("http://127.0.0.1:" + port + "/actuator/" + path);
    return HttpClient.newHttpClient()
        .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
  }

  @SideBySide
  void aFailedJobShowsEverywhereAndTheInstanceStaysUp() throws Exception {
    String name = "nightly/" + job;
    work.body = () -> Integer.parseInt("secret");
    try (var application =
        new SpringApplicationBuilder(Web.class, ManualScheduler.class, Billing.class)
            .initializers(context -> context.getBeanFactory().registerSingleton("work", work))
            .properties(
                "job=" + name,
                "locksmith.backend=memory:",
                "spring.autoconfigure.exclude=org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
                "spring.main.banner-mode=off",
                "server.address=127.0.0.1",
                "server.port=0",
                "management.endpoint.health.show-details=always",
                "management.health.diskspace.enabled=false",
                "management.endpoints.web.exposure.include=health,locksmithjobs,scheduledtasks")
            .run()) {
      fire(application);
      HttpResponse<String> health = get(application, "health");
      assertThat(health.statusCode()).isEqualTo(200);
      assertThat(health.body()).contains("\"locksmithJobs\"", "TROUBLE", "\"state\":\"failed\"");
      assertThat(get(application, "locksmithjobs").body())
          .contains("{\"name\":\"" + name + "\",\"schedule\":\"0 0 0 1 1 *\",\"zone\":\"UTC\"");
      assertThat(get(application, "locksmithjobs/" + name).body())
          .contains("\"attempt\":1", "\"outcome\":\"failed\"", "NumberFormatException")
          .doesNotContain("secret");
      assertThat(get(application, "locksmithjobs/unknown").statusCode()).isEqualTo(404);
      assertThat(get(application, "locksmithjobs/" + "x".repeat(300)).statusCode()).isEqualTo(400);
      until(() -> get(application, "scheduledtasks").body().contains("ERROR"));
    }
  }

  private static void scrape(MeterRegistry meters) {
    meters.getMeters().stream().map(Meter::measure).forEach(all -> all.forEach(m -> m.getValue()));
  }

  @SideBySide
  void everyInstancesMetersShowTheRecordAndReadItOnlyWhenScraped() {
    AtomicInteger uses = new AtomicInteger();
    try (Locks counting = counting(uses)) {
      var runner = instance(Billing.class, SimpleMeterRegistry.class);
      singletons.put("locks", counting);
      var watcher = instance(Billing.class, SimpleMeterRegistry.class);
      int atStart = uses.get();
      Instant before = Instant.now();
      Instant due = scheduler(runner).nextDue();
      fire(runner);
      Awaitility.await().during(Duration.ofSeconds(1)).until(() -> uses.get() == atStart);

      MeterRegistry meters = watcher.getBean(MeterRegistry.class);
      scrape(meters);
      assertThat(uses.get() - atStart).isBetween(1, 4);
      assertThat(meters.get("locksmith.job.state").tag("state", "ok").gauge().value()).isOne();
      assertThat(meters.get("locksmith.job.state").tag("state", "died").gauge().value()).isZero();
      assertThat(seconds(meters, "last.success"))
          .isGreaterThanOrEqualTo((double) before.getEpochSecond());
      assertThat(seconds(meters, "next.due")).isGreaterThan((double) due.getEpochSecond());
      MeterRegistry runners = runner.getBean(MeterRegistry.class);
      assertThat(
              runners.get("locksmith.job.attempts").tag("outcome", "succeeded").counter().count())
          .isOne();
      assertThat(runners.get("locksmith.firings").tag("outcome", "claimed").counter().count())
          .isOne();
    }
  }

  private static double seconds(MeterRegistry meters, String name) {
    return meters.get("locksmith.job." + name).timeGauge().value(TimeUnit.SECONDS);
  }

  /** The memory store, with a count of all that is asked of it. */
  private static Locks counting(AtomicInteger uses) {
    return Locks.builder(
            settings -> {
              Store store = new MemoryProvider().open(StoreUri.parse("memory:"), settings);
              return (Store)
                  Proxy.newProxyInstance(
                      Store.class.getClassLoader(),
                      store.getClass().getInterfaces(),
                      (proxy, method, arguments) -> {
                        uses.incrementAndGet();
                        return method.invoke(store, arguments);
                      });
            })
        .build();
  }

  @SideBySide
  void inAnOutageNothingIsKnownAndNothingIsDown() {
    ConfigurableApplicationContext instance;
    try (EmbeddedServer server = EmbeddedServer.start()) {
      properties.put("locksmith.backend", server.uri());
      instance = instance(Billing.class, SimpleMeterRegistry.class);
      fire(instance);
    }
    assertThat(seconds(instance.getBean(MeterRegistry.class), "last.success")).isNaN();
    assertThat(BootLine.status(instance, "locksmithJobs")).isEqualTo("UNKNOWN");
  }
}
