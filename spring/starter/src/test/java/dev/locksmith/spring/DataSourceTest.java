package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockLostException;
import dev.locksmith.Locks;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A whole Boot application whose only setting is its database. */
class DataSourceTest extends DatabaseTest {
  private static Locks other;
  private static ConfigurableApplicationContext application;

  /** The early order would put the transaction outside a lock with a fixed order. */
  @EnableAutoConfiguration
  @EnableTransactionManagement(order = 0)
  static class Ledger {
    @Locked("ledger")
    @Transactional
    public void write(Runnable body) {
      body.run();
    }

    @Locked(value = "capped", holdAtMost = "1s")
    public Lease capped() {
      return CurrentLease.get();
    }
  }

  @BeforeAll
  static void start() {
    application = startApplication();
    other = Locks.connect("postgresql://postgres@" + postgres.address() + "/postgres");
  }

  private static ConfigurableApplicationContext startApplication() {
    return application(Ledger.class).properties(WITHOUT_JPA).run();
  }

  @AfterAll
  static void stop() {
    try (Locks locks = other;
        var context = application) {
      // Each is closed if it was started.
    }
  }

  private static boolean isTaken() {
    return other.list().stream().anyMatch(lock -> lock.name().equals("ledger"));
  }

  private static Runnable noteAfterASlowCommit(AtomicBoolean taken) {
    return () ->
        TransactionSynchronizationManager.registerSynchronization(
            new TransactionSynchronization() {
              @Override
              public void beforeCommit(boolean readOnly) {
                application.getBean(JdbcTemplate.class).execute("SELECT pg_sleep(0.2)");
              }

              @Override
              public void afterCommit() {
                taken.set(isTaken());
              }
            });
  }

  @Test
  void theLockWrapsTheCommit() {
    AtomicBoolean taken = new AtomicBoolean();
    application.getBean(Ledger.class).write(noteAfterASlowCommit(taken));
    assertThat(taken).isTrue();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void theLockWrapsTheCommitOfACallersTransaction() {
    AtomicBoolean taken = new AtomicBoolean();
    Ledger ledger = application.getBean(Ledger.class);
    application
        .getBean(TransactionTemplate.class)
        .executeWithoutResult(
            status -> {
              ledger.write(() -> {});
              ledger.write(noteAfterASlowCommit(taken));
            });
    assertThat(taken).isTrue();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aLossRollsTheCallersTransactionBack() {
    JdbcTemplate sql = application.getBean(JdbcTemplate.class);
    Runnable work =
        () -> {
          sql.execute("CREATE TABLE uncommitted (id int)");
          Lease lease = application.getBean(Ledger.class).capped();
          CompletableFuture<Boolean> lost = new CompletableFuture<>();
          lease.onLost(() -> lost.complete(true));
          lost.orTimeout(30, TimeUnit.SECONDS).join();
        };
    TransactionTemplate transaction = application.getBean(TransactionTemplate.class);
    assertThatThrownBy(() -> transaction.executeWithoutResult(status -> work.run()))
        .isInstanceOf(LockLostException.class);
    assertThat(sql.queryForObject("SELECT to_regclass('uncommitted')::text", String.class))
        .isNull();
  }

  @Test
  void closingReleasesAfterTheJobAndBeforeThePool() throws Exception {
    ConfigurableApplicationContext closing = startApplication();
    HikariDataSource pool = closing.getBean(HikariDataSource.class);
    RunningCalls calls = closing.getBean(RunningCalls.class);
    closing.getBean(Locks.class).lock("left open").acquire();
    Thread closer = new Thread(closing::close);
    closing
        .getBean(Ledger.class)
        .write(
            () -> {
              closer.start();
              ContextTest.until(() -> !calls.isRunning());
              await().during(Duration.ofMillis(300)).until(() -> isTaken() && !pool.isClosed());
            });
    closer.join();
    assertThat(pool.isClosed()).isTrue();
    assertThat(other.list()).extracting(LockInfo::name).doesNotContain("ledger", "left open");
  }

  @Test
  void theHealthProbeWritesNothing() {
    String rows = "SELECT xmin::text FROM locksmith_locks ORDER BY name";
    List<String> before = admin.queryForList(rows, String.class);
    assertThat(BootLine.statusAtTheEndpoint(application, "locksmith")).isEqualTo("UP");
    assertThat(admin.queryForList(rows, String.class)).isEqualTo(before);
  }

  @Test
  void actuatorShowsMeters() {
    application.getBean(Ledger.class).write(() -> {});
    assertThat(
            application
                .getBean(MeterRegistry.class)
                .get("locksmith.held")
                .tag("lock", "ledger")
                .timer()
                .count())
        .isPositive();
  }
}
