package dev.locksmith.spring;

import static dev.locksmith.JobRun.Outcome.FAILED;
import static dev.locksmith.JobRun.Outcome.STOPPED;
import static dev.locksmith.JobRun.Outcome.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.locksmith.JobAttempt;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.shedlock.LocksmithLockProvider;
import dev.locksmith.spring.Locked.WhenBusy;
import dev.locksmith.spring.rows.RowsInTable;
import dev.locksmith.spring.rows.ShedLockAutoConfiguration;
import dev.locksmith.testservers.StoreServer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import net.javacrumbs.shedlock.support.KeepAliveLockProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

/** Old instances with the real ShedLock, beside new ones, on one table in PostgreSQL. */
class ShedLockMoveTest extends FiringTest {
  private static final Duration LONG = Duration.ofMinutes(30);
  private static StoreServer postgres;
  private static HikariDataSource database;
  private static JdbcTemplate admin;

  @EnableSchedulerLock(defaultLockAtMostFor = "30m")
  static class OldBilling {
    @Autowired Work work;

    @Scheduled(cron = CRON)
    @SchedulerLock(name = "${job}")
    public void bill() {
      work.run();
    }
  }

  static class Impatient {
    @Autowired Work work;

    @Scheduled(cron = CRON)
    @Locked(value = "${job}", whenBusy = WhenBusy.THROW)
    public void bill() {
      work.run();
    }
  }

  static class Calls {
    @Locked("#{#names}")
    public <T> T waiting(Object names, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{#names}", whenBusy = WhenBusy.THROW, holdAtLeast = "${least:0s}")
    public void throwing(Object names) {}

    @Locked("${job}")
    public <T> Mono<T> reactive(Mono<T> body) {
      return body;
    }
  }

  static class OurProvider {
    @Bean
    LockProvider lockProvider(Locks locks) {
      return new LocksmithLockProvider(locks);
    }
  }

  static class Prefixed {
    @Bean
    Locks locks() {
      return Locks.builder("memory:").prefix("staging").build();
    }
  }

  static class KeptAlive {
    @Bean
    ScheduledExecutorService extensions() {
      return Executors.newSingleThreadScheduledExecutor();
    }

    @Bean
    LockProvider lockProvider(Locks locks, ScheduledExecutorService extensions) {
      return new KeepAliveLockProvider(new LocksmithLockProvider(locks), extensions);
    }
  }

  private final AnnotationConfigApplicationContext old = new AnnotationConfigApplicationContext();

  @BeforeAll
  static void startDatabase() {
    postgres = StoreServer.start("postgres");
    database = new HikariDataSource();
    database.setJdbcUrl("jdbc:postgresql://" + postgres.address() + "/postgres");
    database.setUsername("postgres");
    database.setMinimumIdle(1);
    admin = new JdbcTemplate(database);
    admin.execute(
        "CREATE TABLE shedlock (name varchar(64) PRIMARY KEY, lock_until timestamp NOT NULL,"
            + " locked_at timestamp NOT NULL, locked_by varchar(255) NOT NULL)");
  }

  @AfterAll
  static void stopDatabase() {
    if (postgres != null) {
      database.close();
      postgres.close();
    }
  }

  @BeforeEach
  void useTheTable() {
    singletons.put("dataSource", database);
    properties.put("locksmith.shedlock.table", "shedlock");
    properties.put("locksmith.shedlock.using-db-time", true);
  }

  @AfterEach
  void stopTheOldInstance() {
    old.close();
  }

  private static JdbcTemplateLockProvider shedLock(boolean dbTime) {
    var settings = JdbcTemplateLockProvider.Configuration.builder().withJdbcTemplate(admin);
    return new JdbcTemplateLockProvider((dbTime ? settings.usingDbTime() : settings).build());
  }

  private void giveRowsAs(String source) {
    if (source.equals("bean")) {
      properties.remove("locksmith.shedlock.table");
      singletons.put("shedLock", shedLock(true));
    }
  }

  private void startOld(boolean dbTime) {
    old.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
    old.getBeanFactory().registerSingleton("work", work);
    old.getBeanFactory().registerSingleton("shedLock", shedLock(dbTime));
    old.register(ManualScheduler.class, OldBilling.class);
    old.refresh();
  }

  private ConfigurableApplicationContext startNew(Class<?>... beans) {
    return instance(
        Stream.concat(Stream.of(beans), Stream.of(ShedLockAutoConfiguration.class))
            .toArray(Class[]::new));
  }

  private Optional<SimpleLock> lockAsOld(String name) {
    return shedLock(true).lock(terms(name, Duration.ZERO));
  }

  private static LockConfiguration terms(String name, Duration least) {
    return new LockConfiguration(Instant.now(), name, LONG, least);
  }

  /** Moves the row back as far as the instances' schedulers move on between two firings. */
  private void letAnHourPass() {
    admin.update(
        "UPDATE shedlock SET locked_at = locked_at - interval '1 hour',"
            + " lock_until = lock_until - interval '1 hour' WHERE name = ?",
        job);
  }

  private void runBoth(Runnable first, Runnable meanwhile) throws Exception {
    CompletableFuture<Boolean> began = new CompletableFuture<>();
    CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();
    work.body = () -> !began.complete(true) || mayEnd.join();
    Future<?> running = threads.submit(first);
    began.get();
    try {
      meanwhile.run();
    } finally {
      mayEnd.complete(true);
    }
    running.get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachFiringRunsOnceWhileInstancesRollForwardAndBack(boolean dbTime) throws Exception {
    properties.put("locksmith.shedlock.using-db-time", dbTime);
    startOld(dbTime);
    var one = startNew(Billing.class);
    var two = startNew(Billing.class);
    List<Runnable> orders =
        List.of(
            () -> Stream.of(old, one, two).forEach(this::fireAny),
            () -> Stream.of(one, old, two).forEach(this::fireAny),
            () -> Stream.of(two, one, old).forEach(this::fireAny),
            () -> Stream.of(old, two, one).forEach(this::fireAny));
    int firings = 0;
    for (Runnable order : orders) {
      order.run();
      assertThat(work.runs).hasSize(++firings);
      letAnHourPass();
    }
    for (int race = 0; race < 5; race++) {
      Stream.of(old, one, two)
          .map(instance -> CompletableFuture.runAsync(() -> fireAny(instance), threads))
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(work.runs).hasSize(++firings);
      letAnHourPass();
    }
    assertThat(outcomes()).hasSize(firings).containsOnly(SUCCEEDED);
    assertThat(scheduler(one).errors).isEmpty();
    assertThat(scheduler(two).errors).isEmpty();
    tick(old);
    assertThat(work.runs).hasSize(firings + 1);
  }

  private void fireAny(ConfigurableApplicationContext instance) {
    tick(instance);
    if (instance != old) {
      awaitIdle(instance);
    }
  }

  @Test
  void withoutTheRowBothSidesRunTheFiring() throws Exception {
    properties.put("locksmith.shedlock.enabled", false);
    startOld(true);
    var fresh = startNew(Billing.class);
    runBoth(() -> tick(old), () -> fire(fresh));
    assertThat(work.runs).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "bean"})
  void aRunOnEitherSideKeepsTheOtherOutAndIsNoTrouble(String source) throws Exception {
    giveRowsAs(source);
    startOld(true);
    var fresh = startNew(Impatient.class);
    runBoth(() -> tick(old), () -> fire(fresh));
    assertThat(work.runs).hasSize(1);
    letAnHourPass();
    runBoth(() -> fire(fresh), () -> tick(old));
    assertThat(work.runs).hasSize(2);
    assertThat(outcomes()).containsExactly(SUCCEEDED, SUCCEEDED);
    assertThat(scheduler(fresh).errors).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "bean"})
  void aRowThatANewInstanceLeftIsWaitedOutSinceOldOnesSkip(String source) throws Exception {
    giveRowsAs(source);
    properties.put("least", "2s");
    startOld(true);
    var fresh = startNew(Impatient.class, Calls.class);
    fresh.getBean(Calls.class).throwing(job);
    for (var grant : other.holders(job)) {
      other.revoke(job, grant.token());
    }
    fire(fresh);
    tick(old);
    assertThat(work.runs).hasSize(1);
    assertThat(outcomes()).containsExactly(SUCCEEDED);
  }

  @Test
  void aRowFromBeforeTheFiringIsNoSuccess() {
    var fresh = startNew(Impatient.class);
    shedLock(true)
        .lock(new LockConfiguration(Instant.now(), job, Duration.ofHours(2), Duration.ZERO));
    letAnHourPass();
    fire(fresh);
    assertThat(work.runs).isEmpty();
    assertThat(outcomes()).containsExactly(FAILED);
    until(() -> scheduler(fresh).errors.peek() instanceof LockBusyException);
  }

  @Test
  void aRowIsExtendedWhileARunGoesOnAndLosingItStopsTheRun() {
    properties.put("locksmith.shedlock.lock-at-most-for", "6s");
    var fresh = startNew(Billing.class, Calls.class);
    String name = job + "/call";
    String query = "SELECT lock_until::text FROM shedlock WHERE name = ?";
    Callable<Integer> call =
        () -> {
          String first = admin.queryForObject(query, String.class, name);
          until(() -> !first.equals(admin.queryForObject(query, String.class, name)));
          return loseRow(name);
        };
    Future<Integer> calling = threads.submit(() -> fresh.getBean(Calls.class).waiting(name, call));
    work.body = () -> ((JobAttempt) CurrentLease.get()).number() + loseRow(job);
    fire(fresh);
    assertThat(outcomes()).containsExactly(STOPPED);
    assertThatThrownBy(calling::get).cause().isInstanceOf(LockLostException.class);
    assertThat(lockAsOld(name)).as("the new holder's row is left alone").isEmpty();
  }

  private static int loseRow(String name) throws InterruptedException {
    admin.update(
        "UPDATE shedlock SET locked_by = 'other', lock_until = lock_until + interval '1 hour'"
            + " WHERE name = ?",
        name);
    new CountDownLatch(1).await();
    return 0;
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "bean"})
  void callsTakeTheRowsOfAllTheirNamesWithoutThePrefix(String source) throws Exception {
    giveRowsAs(source);
    Calls calls = startNew(Calls.class, Prefixed.class).getBean(Calls.class);
    List<String> both = List.of(job + "/a", job + "/b");
    SimpleLock held = lockAsOld(job + "/b").orElseThrow();
    assertThatThrownBy(() -> calls.throwing(both)).isInstanceOf(LockBusyException.class);
    lockAsOld(job + "/a").orElseThrow().unlock();
    Future<List<Optional<SimpleLock>>> waiting =
        threads.submit(
            () -> calls.waiting(both, () -> both.stream().map(this::lockAsOld).toList()));
    held.unlock();
    assertThat(waiting.get()).containsOnly(Optional.empty());
    assertThat(calls.reactive(Mono.fromCallable(() -> lockAsOld(job))).block()).isEmpty();
    until(() -> lockAsOld(job).isPresent());
  }

  @Test
  void aDeletedRowAndANameTooLongForTheTableHoldNobodyUp() throws Exception {
    Calls calls = startNew(Calls.class).getBean(Calls.class);
    calls.throwing(job);
    admin.update("DELETE FROM shedlock WHERE name = ?", job);
    calls.throwing(job);
    assertThat(calls.waiting(job + job, () -> isTaken(job + job))).isTrue();
  }

  @Test
  void aFailureOfShedLocksStoreIsNeverBusy() {
    giveRowsAs("bean");
    singletons.put("shedLock", new JdbcTemplateLockProvider(database, "missing"));
    Calls calls = startNew(Calls.class).getBean(Calls.class);
    assertThatThrownBy(() -> calls.throwing(job))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("missing");
    assertThat(isTaken(job)).isFalse();
  }

  @Test
  void ourProviderTakesTheRowAndGivesItsOwnLockBackIfThatIsTaken() {
    LockProvider ours = startNew(OurProvider.class).getBean(LockProvider.class);
    SimpleLock held = lockAsOld(job).orElseThrow();
    assertThat(ours.lock(terms(job, LONG))).isEmpty();
    assertThat(isTaken(job)).isFalse();
    held.unlock();
    SimpleLock task = ours.lock(terms(job, Duration.ZERO)).orElseThrow();
    task = task.extend(LONG, Duration.ZERO).orElseThrow();
    assertThat(lockAsOld(job)).isEmpty();
    letAnHourPass();
    assertThat(task.extend(LONG, Duration.ZERO)).isEmpty();
    task.unlock();
    assertThat(isTaken(job)).isFalse();
    ours.lock(terms(job, Duration.ZERO)).orElseThrow().unlock();
    assertThat(lockAsOld(job)).isPresent();
  }

  @Test
  void aBeanThatOnlyWrapsOurProviderSkipsNothing() {
    properties.remove("locksmith.shedlock.table");
    fire(startNew(Billing.class, KeptAlive.class));
    assertThat(work.runs).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "table, missing, cannot read ShedLock's table",
    "table, a; DROP TABLE b, must be the name of a table",
    "provider, shedLock, give either",
    "tabel, shedlock, the nearest is locksmith.shedlock.table"
  })
  void badSettingsFailTheStart(String key, String value, String reason) {
    properties.put("locksmith.shedlock." + key, value);
    assertThatThrownBy(() -> startNew(Calls.class)).hasStackTraceContaining(reason);
  }

  @Test
  void outsideUtcTheClockMustBeNamed() {
    assertThat(RowsInTable.usesDbTime(null, ZoneId.of("Etc/UTC"))).isTrue();
    assertThat(RowsInTable.usesDbTime(false, ZoneId.of("Asia/Tokyo"))).isFalse();
    for (String zone : List.of("Asia/Tokyo", "Europe/London")) {
      assertThatThrownBy(() -> RowsInTable.usesDbTime(null, ZoneId.of(zone)))
          .hasMessageContaining("using-db-time");
    }
  }
}
