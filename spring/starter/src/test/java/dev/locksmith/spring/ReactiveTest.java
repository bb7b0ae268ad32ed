package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.spring.Locked.WhenBusy;
import dev.locksmith.testkit.TestLocks;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionStatus;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactiveTest extends ContextTest {
  static class Orders {
    @Locked("order")
    public <T> Mono<T> one(Supplier<Mono<T>> body) {
      return body.get();
    }

    @Locked("order")
    public <T> Flux<T> many(Flux<T> body) {
      return body;
    }

    @Locked(value = "order", shared = true)
    public <T> Mono<T> reading(Mono<T> body) {
      return body;
    }

    @Locked(value = "order", holdAtLeast = "1h")
    public Mono<String> kept() {
      return Mono.just("ran");
    }

    @Locked(value = "order", whenBusy = WhenBusy.SKIP)
    public Mono<String> skipping() {
      return Mono.just("ran");
    }

    @Locked(value = "#{#name}", whenBusy = WhenBusy.THROW)
    public Mono<String> throwing(String name) {
      return Mono.just("ran");
    }

    @Locked("order")
    public <T> T blocking(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  private static final Mono<Long> TOKEN =
      Mono.deferContextual(context -> Mono.just(context.get(Lease.class).token()));

  @AutoClose private final TestLocks store = TestLocks.create();

  @BeforeEach
  void useTheStore() {
    singletons.put("locks", store.locks());
  }

  private boolean isTaken() {
    return !store.rival().holders("order").isEmpty();
  }

  private void awaitWaiters(int count) {
    until(() -> store.rival().holders("order").get(0).waiters().orElseThrow() == count);
  }

  @Test
  void theLockLastsFromTheSubscriptionUntilJustBeforeTheEnd() {
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<Long> inBody = new CompletableFuture<>();
    Mono<String> result =
        bean(Orders.class)
            .one(
                () -> {
                  inBody.complete(CurrentLease.get().token());
                  return Mono.fromFuture(work);
                });
    assertThat(isTaken() || inBody.isDone()).isFalse();
    CompletableFuture<Boolean> takenAtTheEnd = result.map(value -> isTaken()).toFuture();
    assertThat(inBody.join()).isEqualTo(store.rival().holders("order").get(0).token());
    work.complete("done");
    assertThat(takenAtTheEnd.join()).isFalse();
  }

  @Test
  void aFluxEndsAfterItsReleaseWithoutMoreDemand() {
    Orders orders = bean(Orders.class);
    CompletableFuture<Boolean> takenAtTheEnd = new CompletableFuture<>();
    orders
        .many(Flux.just(1, 2))
        .doOnComplete(() -> takenAtTheEnd.complete(isTaken()))
        .subscribeWith(
            new BaseSubscriber<Integer>() {
              @Override
              protected void hookOnSubscribe(Subscription subscription) {
                request(2);
              }
            });
    assertThat(takenAtTheEnd.join()).isFalse();
    IOException failure = new IOException();
    Flux<Object> seen =
        orders.many(Flux.error(failure)).onErrorResume(e -> Flux.just(e, isTaken()));
    assertThat(seen.collectList().block()).containsExactly(failure, false);
  }

  @Test
  void eachRetryAndRepeatHasALockOfItsOwn() {
    List<Long> tokens = new CopyOnWriteArrayList<>();
    Mono<Long> failsOnce = TOKEN.doOnNext(tokens::add).filter(token -> tokens.size() > 1).single();
    bean(Orders.class).one(() -> failsOnce).retry(1).repeat(1).blockLast();
    assertThat(tokens).hasSize(3).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aCrowdOnOneEventLoopWaitsWithoutBlockingIt() throws Exception {
    Orders orders = bean(Orders.class);
    AtomicInteger inside = new AtomicInteger();
    Mono<Integer> body =
        Mono.fromCallable(inside::incrementAndGet)
            .publishOn(Schedulers.single())
            .map(entered -> inside.getAndDecrement());
    CompletableFuture<List<Integer>> all;
    try (Lease held = store.rival().lock("order").acquire()) {
      all =
          Flux.range(0, 50)
              .flatMap(i -> orders.one(() -> body).subscribeOn(Schedulers.single()))
              .collectList()
              .toFuture();
      awaitWaiters(50);
      assertThat(Mono.just("free").publishOn(Schedulers.single()).block()).isEqualTo("free");
    }
    assertThat(all.get()).hasSize(50).containsOnly(1);
  }

  @Test
  void aBusyLockSkipsOrFailsAndABadNameIsSignalled() throws Exception {
    Orders orders = bean(Orders.class);
    try (Lease held = store.rival().lock("order").acquire()) {
      assertThat(orders.skipping().block()).isNull();
      assertThatThrownBy(orders.throwing("order")::block).isInstanceOf(LockBusyException.class);
    }
    assertThatThrownBy(orders.throwing(null)::block).hasMessageContaining("is null");
    assertThatThrownBy(orders.throwing("")::block).isInstanceOf(IllegalArgumentException.class);
    store.makeUnavailable();
    assertThatThrownBy(orders.skipping()::block).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void aCancellationAtAnyMomentLeavesNothingHeld() throws Exception {
    Orders orders = bean(Orders.class);
    try (Lease held = store.rival().lock("order").acquire()) {
      Disposable waiting = orders.kept().subscribe();
      awaitWaiters(1);
      waiting.dispose();
      awaitWaiters(0);
    }
    for (long micros = 0; micros < 1_000; micros += 10) {
      Disposable racing = orders.one(Mono::never).subscribe();
      LockSupport.parkNanos(micros * 1_000);
      racing.dispose();
    }
    assertThat(orders.many(Flux.just(1).concatWith(Flux.never())).blockFirst()).isOne();
    assertThat(orders.one(() -> Mono.just("ran")).block()).isEqualTo("ran");
    until(() -> !isTaken());
  }

  @Test
  void workOnTheSubscribingThreadKeepsTheLockThroughACancellation() throws Exception {
    CompletableFuture<Boolean> began = new CompletableFuture<>();
    CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();
    Mono<Boolean> body = Mono.fromCallable(() -> began.complete(true) && mayEnd.join());
    Disposable running = bean(Orders.class).one(() -> body).subscribe();
    began.join();
    running.dispose();
    assertThat(store.rival().lock("order").tryAcquire(Duration.ofMillis(100))).isEmpty();
    mayEnd.complete(true);
    until(() -> !isTaken());
  }

  @Test
  void aLossCancelsTheWorkAndIsSignalled() {
    CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    Flux<Integer> body =
        Flux.just(1).concatWith(Flux.never()).doOnCancel(() -> cancelled.complete(true));
    Flux<Integer> result = bean(Orders.class).many(body).doOnNext(i -> store.loseLeases("order"));
    assertThatThrownBy(result::blockLast).isInstanceOf(LockLostException.class);
    assertThat(cancelled).isDone();
  }

  @Test
  void anErrorThatReactorThinksFatalStillEndsTheCall() {
    Mono<Object> body =
        Mono.fromCallable(
            () -> {
              throw new NoClassDefFoundError("gone");
            });
    CompletableFuture<Object> result = bean(Orders.class).one(() -> body).toFuture();
    until(() -> result.isDone() && !isTaken());
    assertThat(result).isCompletedExceptionally();
  }

  @Test
  void nestedCallsShareTheLeaseAndTakeTurns() throws Exception {
    Orders orders = bean(Orders.class);
    AtomicInteger inside = new AtomicInteger();
    Mono<Long> body =
        Mono.fromCallable(inside::incrementAndGet)
            .delayElement(Duration.ofMillis(2))
            .filter(entered -> inside.getAndDecrement() == 1)
            .flatMap(alone -> TOKEN);
    Flux<Long> siblings = Flux.range(0, 10).flatMap(i -> orders.one(() -> body));
    List<Long> tokens = orders.many(siblings.concatWith(TOKEN)).collectList().block();
    assertThat(tokens).hasSize(11).containsOnly(tokens.get(0));
    assertThat(orders.blocking(() -> orders.skipping().block())).isEqualTo("ran");
    assertThatThrownBy(orders.reading(orders.skipping())::block)
        .hasMessageContaining("held here as a shared lock");
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aLockThatTheThreadsTransactionKeepsIsSharedToo() throws Exception {
    Orders orders = bean(Orders.class);
    var manager = new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
    TransactionStatus transaction = manager.getTransaction(null);
    try {
      assertThat(orders.blocking(() -> "ran")).isEqualTo(orders.skipping().block());
    } finally {
      manager.commit(transaction);
    }
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aClosingContextFailsWaitersAndCancelsWhatOutlastsItsWait() {
    properties.put("locksmith.shutdown-wait", "0s");
    var context = start(Orders.class);
    Orders orders = context.getBean(Orders.class);
    CompletableFuture<Object> running = orders.one(Mono::never).toFuture();
    until(this::isTaken);
    CompletableFuture<Object> waiting = orders.one(Mono::never).toFuture();
    awaitWaiters(1);
    context.close();
    assertThatThrownBy(running::join).hasMessageContaining("shutting down");
    assertThatThrownBy(waiting::join).hasMessageContaining("shutting down");
    until(() -> !isTaken());
  }
}
