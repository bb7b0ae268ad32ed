package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.testkit.TestLocks;
import io.r2dbc.h2.H2ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** R2DBC's transactions on H2, under a lock and round one. */
class ReactiveTransactionTest extends ContextTest {
  static class Ledger {
    @Locked("ledger")
    @Transactional
    public Mono<Void> lockedTransaction(Mono<?> body) {
      return body.then();
    }

    @Locked("ledger")
    public Mono<Void> locked(Mono<?> body) {
      return body.then();
    }

    @Transactional
    public Flux<Object> transaction(Flux<?> body) {
      return body.cast(Object.class);
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public Mono<Void> newTransaction(Mono<?> body) {
      return body.then();
    }
  }

  @EnableTransactionManagement
  static class Transactions {
    @Bean
    TransactionalOperator operator(ReactiveTransactionManager manager) {
      return TransactionalOperator.create(manager);
    }
  }

  @AutoClose private final TestLocks store = TestLocks.create();
  private final Mono<Void> lose = Mono.fromRunnable(() -> store.loseLeases("ledger"));
  private volatile Mono<Void> beforeCommitIsSent = Mono.empty();
  private DatabaseClient database;
  private Mono<Void> insert;
  private Ledger ledger;
  private TransactionalOperator operator;

  @BeforeEach
  @SuppressWarnings("serial")
  void startApplication() {
    var connections = H2ConnectionFactory.inMemory(job);
    database = DatabaseClient.create(connections);
    database.sql("CREATE TABLE entry (id int)").then().block();
    insert = database.sql("INSERT INTO entry VALUES (1)").then();
    singletons.put("locks", store.locks());
    singletons.put(
        "manager",
        new R2dbcTransactionManager(connections) {
          @Override
          protected Mono<Void> doCommit(
              TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
            return beforeCommitIsSent.then(Mono.defer(() -> super.doCommit(manager, status)));
          }
        });
    var context = start(Ledger.class, Transactions.class);
    ledger = context.getBean(Ledger.class);
    operator = context.getBean(TransactionalOperator.class);
  }

  private long entries() {
    return database.sql("SELECT id FROM entry").fetch().all().count().block();
  }

  private boolean isTaken() {
    return !store.rival().holders("ledger").isEmpty();
  }

  @Test
  void theLockCoversTheCommit() {
    CompletableFuture<Boolean> takenAtTheCommit = new CompletableFuture<>();
    beforeCommitIsSent = Mono.fromRunnable(() -> takenAtTheCommit.complete(isTaken()));
    ledger.lockedTransaction(insert).block();
    assertThat(takenAtTheCommit).isCompletedWithValue(true);
    assertThat(isTaken()).isFalse();
    assertThat(entries()).isOne();
  }

  /** Ends the lease with no word to the subscription, as when the process wakes from a stall. */
  private static Mono<Void> endUnheard() {
    return Mono.deferContextual(context -> Mono.fromRunnable(context.get(Lease.class)::close));
  }

  @Test
  void nothingCommitsAfterALoss() {
    for (Mono<Void> loss : List.of(lose, endUnheard())) {
      Mono<Void> work = insert.then(loss);
      for (Mono<?> call :
          List.of(
              ledger.lockedTransaction(work),
              ledger.locked(ledger.transaction(work.flux()).then()),
              ledger.locked(operator.transactional(work)),
              ledger.transaction(ledger.locked(work).onErrorComplete().flux()).then())) {
        assertThatThrownBy(call::block).isInstanceOf(LockLostException.class);
        assertThat(entries()).isZero();
      }
    }
  }

  @Test
  void aLossAfterACommitSaysSo() {
    assertThatThrownBy(ledger.locked(ledger.newTransaction(insert).then(lose))::block)
        .isInstanceOf(LockLostAfterCommitException.class);
    assertThat(entries()).isOne();
  }

  @Test
  void aCallbackThatFailsAfterTheCommitLeavesNothingHeld() {
    TransactionSynchronization failing =
        new TransactionSynchronization() {
          @Override
          public Mono<Void> afterCommit() {
            return Mono.error(new IllegalStateException());
          }
        };
    Mono<?> register =
        TransactionSynchronizationManager.forCurrentTransaction()
            .doOnNext(transaction -> transaction.registerSynchronization(failing));
    assertThatThrownBy(ledger.newTransaction(register.then(ledger.locked(insert)))::block)
        .isInstanceOf(IllegalStateException.class);
    assertThat(isTaken()).isFalse();
    assertThat(entries()).isOne();
  }

  @Test
  void aCommitKeepsTheLockThroughACancellation() throws Exception {
    CompletableFuture<Boolean> committing = new CompletableFuture<>();
    CompletableFuture<Void> mayLand = new CompletableFuture<>();
    beforeCommitIsSent =
        Mono.fromRunnable(() -> committing.complete(true)).then(Mono.fromFuture(mayLand));
    Disposable running = ledger.lockedTransaction(insert).subscribe();
    committing.join();
    running.dispose();
    assertThat(store.rival().lock("ledger").tryAcquire(Duration.ofMillis(100))).isEmpty();
    mayLand.complete(null);
    until(() -> !isTaken());
    assertThat(entries()).isOne();
  }

  @Test
  void theCallersTransactionKeepsTheLockAndItsOtherCallsShareIt() {
    Flux<Boolean> body =
        Flux.range(0, 5)
            .flatMap(i -> ledger.locked(insert))
            .then(ledger.newTransaction(ledger.locked(insert)))
            .thenMany(Mono.fromCallable(this::isTaken));
    assertThat(ledger.transaction(body).collectList().block()).containsExactly(true);
    assertThat(isTaken()).isFalse();
    assertThat(entries()).isEqualTo(6);
  }
}
