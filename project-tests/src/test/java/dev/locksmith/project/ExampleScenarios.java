package dev.locksmith.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testservers.Jdks;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two instances of the example on one PostgreSQL, as in the middle of an upgrade: one on Boot 3.5,
 * and one on Boot 4 with JDK 25's virtual threads. They bill every two seconds.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ExampleScenarios {
  private static final Pattern RUN = Pattern.compile("Billing \\S+, attempt \\d+");
  private static final String BOOT3 = System.getProperty("boot3.version");
  private static final String BOOT4 = System.getProperty("boot4.version");

  private final List<ExampleInstance> instances = new ArrayList<>();
  @AutoClose private StoreServer postgres;
  @AutoClose private Locks locks;
  private String url;

  abstract Workshop workshop();

  @BeforeAll
  void buildAndStart() throws Exception {
    Path jdk25 = Jdks.ofRelease(25);
    postgres = StoreServer.start("postgres");
    url = "jdbc:postgresql://" + postgres.address() + "/postgres?user=postgres";
    start(BOOT3, Path.of(System.getProperty("java.home")), false);
    start(BOOT4, jdk25, true);
    locks = Locks.builder(url).prefix("dev").build();
  }

  /** Waits for the start, since two that make the tables at once would collide. */
  private void start(String boot, Path jdk, boolean virtualThreads) throws Exception {
    List<String> arguments =
        List.of(
            "--spring.datasource.url=" + url,
            "--spring.threads.virtual.enabled=" + virtualThreads,
            "--billing.cron=*/2 * * * * *",
            "--billing.retry-delay=100ms");
    ExampleInstance instance = new ExampleInstance(workshop(), boot, jdk, arguments);
    instances.add(instance);
    eventually().until(instance::hasStarted);
    assertThat(instance.log()).contains("(v" + boot + ")");
  }

  @AfterAll
  void stop() {
    instances.forEach(ExampleInstance::kill);
  }

  List<ExampleInstance> instances() {
    return instances;
  }

  @Test
  void theStarterUsesNothingThatBoot3sLibrariesLack() throws IOException {
    List<Path> libraries = instances.get(0).libraries();
    Path starter =
        libraries.stream()
            .filter(jar -> jar.getFileName().toString().startsWith("locksmith-spring-boot-starter"))
            .findFirst()
            .orElseThrow();
    assertThat(MissingMembers.of(starter, libraries)).isEmpty();
  }

  @Test
  void paymentsThroughBothInstancesAllCount() throws SQLException {
    List<CompletableFuture<HttpResponse<String>>> payments =
        IntStream.range(0, 20).mapToObj(i -> pay(instances.get(i % 2), 1)).toList();
    // On a loaded machine a wait may run out, and that payment must then not count.
    List<Integer> statuses = payments.stream().map(paid -> paid.join().statusCode()).toList();
    assertThat(statuses).contains(200).isSubsetOf(200, 503);
    assertThat(paidInto(1)).isEqualTo(statuses.stream().filter(status -> status == 200).count());
    assertThat(instances.get(0).log()).contains("on Thread[");
    assertThat(instances.get(1).log()).contains("on VirtualThread[");
  }

  @ParameterizedTest
  @MethodSource("instances")
  void healthMetersAndTheJobsEndpointAnswer(ExampleInstance instance) {
    eventually().until(() -> instance.get("/actuator/locksmithjobs/billing").contains("succeeded"));
    assertThat(instance.get("/actuator/health/locksmith")).isEqualTo("{\"status\":\"UP\"}");
    assertThat(instance.get("/actuator/health/locksmithJobs")).contains("billing.run");
    assertThat(instance.send("POST", "/accounts/404/payments?cents=1").join().statusCode())
        .isEqualTo(404);
    assertThat(instance.get("/actuator/prometheus"))
        .contains(
            "locksmith_wait_seconds_count{error=\"none\",outcome=\"acquired\",use=\"exclusive\"}",
            "locksmith_lease_seconds_count{error=\"none\",outcome=\"released\",use=\"exclusive\"}",
            "locksmith_held_seconds_count{lock=\"account/#{#id}\"}",
            "locksmith_leases{use=\"job\"}",
            "locksmith_leadership 0",
            "locksmith_job_state{")
        .doesNotContain("account/404");
  }

  @Test
  void aFencedRunIsRetriedAndShowsAsTroubleAndChargesNobodyTwice() throws SQLException {
    execute("UPDATE account SET token = " + Long.MAX_VALUE + " WHERE id = 2");
    for (ExampleInstance instance : instances) {
      assertThat(pay(instance, 2).join().statusCode()).isEqualTo(503);
      eventually().until(() -> instance.get("/actuator/health/locksmithJobs").contains("TROUBLE"));
      assertThat(instance.send("GET", "/actuator/health").join().statusCode()).isEqualTo(200);
    }
    eventually().until(() -> locks.history("billing").stream().anyMatch(run -> run.attempt() > 1));
    execute("UPDATE account SET token = 0 WHERE id = 2");
    eventually().until(() -> !locks.jobInfo("billing").orElseThrow().state().isTrouble());
    assertThat(paidInto(2)).isZero();
  }

  /** The payment waits in the database for a row, and meanwhile its lock is taken away. */
  @ParameterizedTest
  @MethodSource("instances")
  void aPaymentThatLosesItsLockRollsBack(ExampleInstance instance) throws Exception {
    // A billing run would be the one to hold the account's lock.
    try (Lease noBilling = locks.lock("billing").acquire();
        Connection blocker = DriverManager.getConnection(url);
        Statement row = blocker.createStatement()) {
      long lossesBefore = losses(instance);
      blocker.setAutoCommit(false);
      row.execute("SELECT 1 FROM account WHERE id = 2 FOR UPDATE");
      var payment = pay(instance, 2);
      eventually()
          .until(
              () ->
                  number("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0
                      && !locks.holders("account/2").isEmpty());
      var eviction = ForkJoinPool.commonPool().submit(() -> locks.evict("account/2"));
      eventually().until(() -> losses(instance) > lossesBefore);
      blocker.rollback();
      assertThat(payment.join().statusCode()).isEqualTo(503);
      assertThat(eviction.get()).isTrue();
    }
    assertThat(paidInto(2)).isZero();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void eachFiringRunsOnceAndTheOtherInstanceTakesOver() throws Exception {
    int busier = runs(instances.get(0)).size() >= runs(instances.get(1)).size() ? 0 : 1;
    ExampleInstance survivor = instances.get(1 - busier);
    instances.get(busier).stop();
    int before = runs(survivor).size();
    eventually().until(() -> runs(survivor).size() > before);
    assertThat(instances.stream().flatMap(each -> runs(each).stream())).doesNotHaveDuplicates();
  }

  private static List<String> runs(ExampleInstance instance) {
    return RUN.matcher(instance.log()).results().map(MatchResult::group).toList();
  }

  private static long losses(ExampleInstance instance) {
    return Pattern.compile("locksmith_lease_seconds_count\\S*\"lost\"\\S* (\\d+)")
        .matcher(instance.get("/actuator/prometheus"))
        .results()
        .mapToLong(count -> Long.parseLong(count.group(1)))
        .sum();
  }

  private static CompletableFuture<HttpResponse<String>> pay(
      ExampleInstance instance, int account) {
    return instance.send("POST", "/accounts/" + account + "/payments?cents=1");
  }

  /** Returns the cents that have been invoiced and are not owed. */
  private long paidInto(int account) throws SQLException {
    return number(
        "SELECT (SELECT coalesce(sum(cents), 0) FROM invoice WHERE account = id) - owed"
            + " FROM account WHERE id = "
            + account);
  }

  private long number(String query) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getLong(1);
    }
  }

  private void execute(String change) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(change);
    }
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(250));
  }
}
