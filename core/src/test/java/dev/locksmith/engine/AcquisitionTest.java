package dev.locksmith.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.DistributedLock;
import dev.locksmith.FakeStore;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Moment;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AcquisitionTest {
  private final FakeStore store = new FakeStore();
  @AutoClose final Locks locks = store.connect(Duration.ofSeconds(60));
  private final DistributedLock lock = locks.lock("job");

  @Test
  void aWithdrawalNeverOvertakesTheGrantThatItUndoes() {
    CompletableFuture<Attempt> slow = new CompletableFuture<>();
    store.acquire = () -> slow;
    lock.acquireAsync().cancel(false);
    assertThat(store.steps).containsExactly("acquire");
    slow.complete(Attempt.granted(1));
    assertThat(store.steps).containsExactly("acquire", "release");
  }

  @Test
  void aCancelledCallTakesBackItsTimedHoldBeforeItReleases() {
    CompletableFuture<Boolean> slow = new CompletableFuture<>();
    store.hold = () -> slow;
    lock.holdAtLeast(Duration.ofHours(1)).acquireAsync().cancel(false);
    slow.complete(true);
    assertThat(store.steps).containsExactly("acquire", "hold PT1H", "hold PT0S", "release");
  }

  @Test
  void aGrantThatIsMostlyUsedUpIsAskedForAgain() {
    Moment longAgo = new Moment(System.nanoTime(), System.currentTimeMillis() - 40_000);
    answerInTurn(new Attempt.Granted(1, longAgo), Attempt.granted(2));
    assertThat(lock.tryAcquire().map(Lease::token)).contains(2L);
  }

  @Test
  void oneAttemptWaitsThroughAStoreThatCannotDecide() {
    Attempt undecided = Attempt.undecided("just restarted", Duration.ofMillis(10));
    answerInTurn(undecided, undecided, Attempt.granted(1));
    assertThat(lock.tryAcquire()).isPresent();
  }

  @Test
  void aPlainBusyCostsOneStep() {
    answerInTurn(Attempt.busy());
    assertThat(lock.tryAcquire()).isEmpty();
    assertThat(store.steps).containsExactly("acquire");
  }

  @Test
  void aRefusalEndsEvenAnEndlessWait() {
    store.acquire = FakeStore.fail(StoreException.refusal("wrong password", null));
    assertThatThrownBy(lock::acquire).hasMessage("wrong password");
    assertThatThrownBy(lock.oncePer(Duration.ofDays(1))::acquire).hasMessage("wrong password");
  }

  @Test
  void aPeriodThatCannotBeClaimedIsUnavailableAndFreesTheLock() {
    store.hold = FakeStore.fail(StoreException.refusal("read only", null));
    assertThatThrownBy(lock.oncePer(Duration.ofDays(1))::tryAcquire)
        .isInstanceOf(LockUnavailableException.class);
    assertThat(store.steps).endsWith("hold PT48H", "hold PT0S", "release", "release");
  }

  @Test
  void aHoldThatFailsWithItsLeaseIsTriedAgainWithinTheWait() throws Exception {
    ManualTime time = new ManualTime();
    List<Runnable> lateCallbacks = new ArrayList<>();
    time.callbacks = lateCallbacks::add;
    CompletableFuture<Boolean> inFlight = new CompletableFuture<>();
    store.hold = () -> inFlight;
    store.renew = FakeStore.fail(StoreException.outage("cut", null));
    var call =
        new Engine(store, time, "test").lock("job").holdAtLeast(Duration.ofHours(1)).acquireAsync();
    time.pass(store.ttl);
    store.hold = FakeStore.answer(true);
    inFlight.completeExceptionally(StoreException.outage("cut", null));
    List.copyOf(lateCallbacks).forEach(Runnable::run);
    assertThat(call.get().isHeld()).isTrue();
  }

  @Test
  void aRetryDoesNotTakeWhatAFailedSetLeftForBusy() throws Exception {
    Queue<CompletableFuture<Attempt>> answers = new ConcurrentLinkedQueue<>();
    CompletableFuture<Attempt> second = new CompletableFuture<>();
    answers.addAll(List.of(CompletableFuture.completedFuture(Attempt.granted(1)), second));
    store.acquire =
        () -> answers.isEmpty() ? FakeStore.answer(Attempt.busy()).get() : answers.remove();
    store.release = CompletableFuture::new;
    Locks manual = new Engine(store, new ManualTime(), "test");
    CompletableFuture<Boolean> retryEndedAtOnce =
        manual
            .lockAll("a", "b")
            .tryAcquireAsync()
            .handle((lease, failure) -> manual.lock("a").tryAcquireAsync().isDone());
    second.completeExceptionally(StoreException.refusal("read only", null));
    assertThat(retryEndedAtOnce.get()).isFalse();
  }

  @Test
  void aRetryDoesNotTakeTheLockOfAFailedPeriodForBusy() {
    ManualTime time = new ManualTime();
    DistributedLock daily = new Engine(store, time, "test").lock("job").oncePer(Duration.ofDays(1));
    store.hold = FakeStore.fail(StoreException.outage("cut", null));
    CompletableFuture<?> failed = daily.tryAcquireAsync();
    time.pass(Duration.ofSeconds(8));
    assertThat(failed).isCompletedExceptionally();
    store.acquire = FakeStore.answer(Attempt.busy());
    assertThat(daily.tryAcquireAsync()).isNotDone();
  }

  @Test
  void aReleaseIsRepeatedUntilTheStoreIsBack() {
    ManualTime time = new ManualTime();
    DistributedLock manual = new Engine(store, time, "test").lock("job");
    store.release = FakeStore.fail(StoreException.outage("cut", null));
    var unused = manual.tryAcquire().orElseThrow().closeAsync();
    time.pass(Duration.ofMinutes(10));
    store.acquire = FakeStore.answer(Attempt.busy());
    var retry = manual.tryAcquireAsync();
    assertThat(retry).isNotDone();
    store.release = FakeStore.answer(true);
    store.acquire = FakeStore.answer(Attempt.granted(2));
    time.pass(Duration.ofSeconds(1));
    assertThat(retry.join()).isPresent();
  }

  @Test
  void aRetryDoesNotTakeAGrantThatCameTooLateForBusy() {
    ManualTime time = new ManualTime();
    DistributedLock manual = new Engine(store, time, "test").lock("job");
    Moment longAgo = time.now();
    time.pass(store.ttl);
    store.acquire = FakeStore.answer(new Attempt.Granted(1, longAgo));
    store.release = CompletableFuture::new;
    var failed = manual.tryAcquireAsync();
    time.pass(Duration.ofSeconds(6));
    assertThat(failed).isCompletedExceptionally();
    store.acquire = FakeStore.answer(Attempt.busy());
    assertThat(manual.tryAcquireAsync()).isNotDone();
  }

  @Test
  void aLongOutageGathersOnlyAFewReleases() {
    ManualTime time = new ManualTime();
    Locks manual = new Engine(store, time, "test");
    store.release = FakeStore.fail(StoreException.outage("cut", null));
    for (int i = 0; i < 50; i++) {
      var unused = manual.lock("job " + i).tryAcquire().orElseThrow().closeAsync();
    }
    time.pass(store.ttl.multipliedBy(3));
    store.release = FakeStore.answer(true);
    store.steps.clear();
    time.pass(Duration.ofSeconds(1));
    assertThat(store.steps).hasSize(32).containsOnly("release");
  }

  @Test
  void aWaiterForAPermitBacksOffOnAStoreThatBills() {
    ManualTime time = new ManualTime();
    store.longestPause = Duration.ofSeconds(5);
    store.acquire = FakeStore.answer(Attempt.busy());
    var waiter = new Engine(store, time, "test").semaphore("job", 3).acquireAsync();
    time.pass(Duration.ofMinutes(1));
    store.steps.clear();
    time.pass(Duration.ofMinutes(1));
    assertThat(store.steps).hasSizeBetween(3 * 11, 3 * 12);
    store.acquire = FakeStore.answer(Attempt.granted(1));
    time.pass(Duration.ofSeconds(6));
    assertThat(waiter).isCompleted();
  }

  private void answerInTurn(Attempt... attempts) {
    Queue<Attempt> answers = new ConcurrentLinkedQueue<>(List.of(attempts));
    store.acquire = () -> CompletableFuture.completedFuture(answers.remove());
  }
}
