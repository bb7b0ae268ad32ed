package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockInfo;
import dev.locksmith.LockLostException;
import dev.locksmith.spring.Locked.WhenBusy;
import dev.locksmith.testkit.TestLocks;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Shared locks, permits and sets, alone and nested. */
class LockModesTest extends ContextTest {
  static class Bank {
    @Locked(names = {"account/#{#from}", "account/#{#to}"})
    public <T> T transfer(int from, int to, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "account/#{#ids}", whenBusy = WhenBusy.THROW)
    public <T> T change(Object ids, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "account/#{#id}", shared = true)
    public <T> T read(Object id, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "exports", permits = 2, whenBusy = WhenBusy.THROW)
    public <T> T export(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @AutoClose private final TestLocks store = TestLocks.create();

  @BeforeEach
  void useTheStore() {
    singletons.put("locks", store.locks());
  }

  private List<String> taken() {
    return store.rival().list().stream().map(LockInfo::name).toList();
  }

  @Test
  void transfersInOppositeDirectionsNeitherOverlapNorDeadlock() throws Exception {
    Bank bank = bean(Bank.class);
    AtomicInteger inside = new AtomicInteger();
    Callable<Integer> body =
        () -> {
          inside.incrementAndGet();
          Thread.sleep(1);
          return inside.getAndDecrement();
        };
    List<Callable<Integer>> transfers =
        IntStream.range(0, 40)
            .<Callable<Integer>>mapToObj(i -> () -> bank.transfer(i % 2, 1 - i % 2, body))
            .toList();
    for (Future<Integer> transfer : threads.invokeAll(transfers)) {
      assertThat(transfer.get()).isOne();
    }
    assertThat(bank.transfer(2, 1, this::taken)).containsExactly("account/1", "account/2");
    assertThat(bank.transfer(1, 1, this::taken)).containsExactly("account/1");
    assertThat(taken()).isEmpty();
  }

  @Test
  void aCollectionGivesANameForEachElementAndTakesAllOrNone() throws Exception {
    Bank bank = bean(Bank.class);
    assertThat(bank.change(List.of(3, 1, 3), this::taken))
        .containsExactly("account/1", "account/3");
    assertThat(bank.change(new long[] {2, 1}, this::taken)).hasSize(2);
    try (Lease held = store.rival().lock("account/3").acquire()) {
      assertThatThrownBy(() -> bank.change(List.of(1, 3), () -> 0))
          .isInstanceOf(LockBusyException.class);
      until(() -> taken().equals(List.of("account/3")));
    }
    assertThatThrownBy(() -> bank.change(List.of(), () -> 0)).hasMessageContaining("gives 0");
    assertThatThrownBy(() -> bank.change(Arrays.asList(1, null), () -> 0))
        .hasMessageContaining("is null");
    assertThatThrownBy(() -> bank.change(IntStream.range(0, 1_001).toArray(), () -> 0))
        .hasMessageContaining("more than 1,000");
    assertThatThrownBy(() -> bank.read(List.of(1), () -> 0)).hasMessageContaining("has one name");
  }

  @Test
  void readersRunTogetherAndKeepAWriterOut() throws Exception {
    Bank bank = bean(Bank.class);
    CyclicBarrier both = new CyclicBarrier(2);
    Future<Integer> second = threads.submit(() -> bank.read(1, both::await));
    bank.read(1, both::await);
    second.get();
    assertThat(bank.read(1, () -> store.rival().lock("account/1").tryAcquire())).isEmpty();
  }

  @Test
  void permitsLimitTheCallsAndANestedOneNeedsNoSecond() throws Exception {
    Bank bank = bean(Bank.class);
    try (Lease first = store.rival().semaphore("exports", 2).acquire()) {
      assertThat(bank.export(() -> bank.export(this::taken))).hasSize(2);
      try (Lease second = store.rival().semaphore("exports", 2).acquire()) {
        assertThatThrownBy(() -> bank.export(() -> 0)).isInstanceOf(LockBusyException.class);
      }
    }
  }

  @Test
  void aWriterMayReadButAReaderMayNotWrite() throws Exception {
    Bank bank = bean(Bank.class);
    assertThat(bank.change(1, () -> bank.read(1, () -> bank.change(1, this::taken)))).hasSize(1);
    assertThatThrownBy(() -> bank.read(1, () -> bank.transfer(2, 1, () -> 0)))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("account/1", "held here as a shared lock");
    assertThat(taken()).isEmpty();
  }

  @Test
  void aCallForOneNameOfASetGetsThatNamesToken() throws Exception {
    Bank bank = bean(Bank.class);
    bank.transfer(
        1,
        2,
        () -> {
          Lease set = CurrentLease.get();
          for (int id = 1; id <= 2; id++) {
            Lease one = bank.change(id, CurrentLease::get);
            assertThat(one.name()).isEqualTo("account/" + id);
            assertThat(one.token()).isEqualTo(store.rival().holders(one.name()).get(0).token());
          }
          assertThat(set.isHeld()).isTrue();
          return 0;
        });
  }

  @Test
  void aSetThatOverlapsWhatIsHeldTakesAndFreesOnlyTheRest() throws Exception {
    Bank bank = bean(Bank.class);
    bank.transfer(
        1,
        2,
        () -> {
          assertThat(bank.transfer(2, 3, this::taken))
              .containsExactly("account/1", "account/2", "account/3");
          assertThat(taken()).containsExactly("account/1", "account/2");
          return 0;
        });
  }

  @Test
  void losingOneNameOfASetStopsTheMethod() {
    Bank bank = bean(Bank.class);
    Callable<Integer> body =
        () -> {
          store.loseLeases("account/2");
          new CountDownLatch(1).await();
          return 0;
        };
    assertThatThrownBy(() -> bank.transfer(1, 2, body)).isInstanceOf(LockLostException.class);
    assertThat(taken()).isEmpty();
  }

  @Test
  void aCarriedTaskBorrowsTheLockAndKeepsItsSiblingsOut() throws Exception {
    Bank bank = bean(Bank.class);
    bank.change(
        1,
        () -> {
          Executor carried = CurrentLease.carriedTo(threads);
          Callable<?> sibling = () -> on(carried, () -> bank.change(1, () -> "ran"));
          assertThatThrownBy(() -> on(carried, () -> bank.change(1, sibling)))
              .hasRootCauseInstanceOf(LockBusyException.class);
          assertThat(sibling.call()).isEqualTo("ran");
          return 0;
        });
  }

  private static Object on(Executor executor, Callable<?> task) throws Exception {
    FutureTask<?> result = new FutureTask<>(task);
    executor.execute(result);
    return result.get();
  }

  @Test
  void aUnitTestCanBindALeaseWithoutSpring() throws Exception {
    try (Lease lease = store.locks().lock("account/1").acquire()) {
      try (var bound = CurrentLease.bind(lease)) {
        assertThat(new Bank().change(1, CurrentLease::get)).isSameAs(lease);
        assertThat(on(CurrentLease.carriedTo(threads), CurrentLease::get)).isSameAs(lease);
      }
      assertThatThrownBy(CurrentLease::get).isInstanceOf(IllegalStateException.class);
      assertThat(lease.isHeld()).isTrue();
    }
  }

  static class Nameless {
    @Locked
    public void run() {}
  }

  static class NamedTwice {
    @Locked(value = "a", names = "b")
    public void run() {}
  }

  static class SharedPermits {
    @Locked(value = "a", shared = true, permits = 2)
    public void run() {}
  }

  static class TooManyPermits {
    @Locked(value = "a", permits = 1_001)
    public void run() {}
  }

  static class SharedSet {
    @Locked(
        names = {"a", "b"},
        shared = true)
    public void run() {}
  }

  static class PermitsOfAList {
    @Locked(value = "a/#{#ids}", permits = 2)
    public void run(List<Long> ids) {}
  }

  static class ScheduledSet {
    @Scheduled(cron = "@daily")
    @Locked(names = {"a", "b"})
    public void run() {}
  }

  static class Disagrees {
    @Locked(value = "a", permits = 2)
    public void run() {}

    @Locked("a")
    public void other() {}
  }

  static class UpgradesItself {
    @Locked("a")
    public void run() {}

    @Locked(value = "a", shared = true)
    public void read() {
      run();
    }
  }

  static class ScheduledMono {
    @Scheduled(cron = "@daily")
    @Locked("a")
    public Mono<String> run() {
      return Mono.empty();
    }
  }

  static class GivesAHotFlux {
    @Locked("a")
    public ConnectableFlux<String> run() {
      return Flux.<String>empty().publish();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Nameless, name is empty",
    "NamedTwice, either value or names",
    "SharedPermits, either shared or permits",
    "TooManyPermits, permits must be",
    "SharedSet, a shared lock has one name",
    "PermitsOfAList, #ids gives several",
    "ScheduledSet, lock has one name",
    "Disagrees, one of 2 permits",
    "UpgradesItself, on the same object",
    "ScheduledMono, outside any firing",
    "GivesAHotFlux, after the lock is released"
  })
  void contradictionsFailTheStart(String name, String reason) throws Exception {
    Class<?> type = Class.forName(getClass().getName() + "$" + name);
    assertThatThrownBy(() -> start(type)).hasMessageContainingAll(name + ".run", reason);
  }
}
