package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Steps that arrive twice or late, which the engine sends only when the network makes it. */
final class StepScenarios extends Stage {
  @Scenario
  void aRepeatedAcquireFindsItsOwnGrant() throws Exception {
    BlockingStore store = open();
    Claim claim = new PlainClaim(name);
    long first = grant(store, claim);
    long second = grant(store, claim);
    assertThat(second).isGreaterThanOrEqualTo(first);
    assertThat(store.renew(claim, second)).isTrue();
    assertThat(store.release(claim)).isTrue();
    assertThat(store.grantsOf(name)).isEmpty();
  }

  @Scenario
  void lateStepsOfAnOldGrantSpareItsSuccessor() throws Exception {
    BlockingStore store = open();
    Claim old = new PlainClaim(name);
    long oldToken = grant(store, old);
    store.release(old);
    assertThat(store.renew(old, oldToken)).as("a renewal after the release").isFalse();

    Claim next = new PlainClaim(name);
    long token = grant(store, next);
    assertThat(store.renew(old, oldToken)).as("a renewal of the old grant").isFalse();
    store.release(old);
    store.release(new PlainClaim(name));
    store.revoke(name, oldToken);
    assertThat(store.renew(next, token)).as("a renewal of the new grant").isTrue();
    assertThat(store.grantsOf(name)).extracting(LockInfo::token).containsExactly(token);
    store.release(next);
  }

  /** No engine is there to poll, so a wake-up that is broken cannot hide. */
  @Scenario
  void aStoreThatPromisesToWakeAWaiterDoes() throws Exception {
    Lease held = take(client(LONG_TTL));
    BlockingStore store = open();
    Semaphore wakeUps = new Semaphore(0);
    Claim waiter = new PlainClaim(name, wakeUps::release);
    store.watch(name, wakeUps::release);
    sleep(MOMENT);
    Attempt attempt = store.acquire(waiter, true);
    assertThat(attempt).isNotInstanceOf(Attempt.Granted.class);
    sleep(MOMENT);
    wakeUps.drainPermits();
    held.close();
    if (!attempt.equals(Attempt.busy())) {
      assertThat(wakeUps.tryAcquire(PROMPTLY.toSeconds(), TimeUnit.SECONDS)).isTrue();
    }
    store.release(waiter);
  }

  private BlockingStore open() throws StoreException {
    BlockingStore store = Stores.open(backend.uri(), new StoreSettings(LONG_TTL, OWNER));
    afterwards(store::close);
    return store;
  }

  static long grant(BlockingStore store, Claim claim) throws Exception {
    Attempt attempt = store.acquire(claim, false);
    while (attempt instanceof Attempt.Undecided undecided) {
      sleep(undecided.askAgainAfter());
      attempt = store.acquire(claim, false);
    }
    assertThat(attempt).isInstanceOf(Attempt.Granted.class);
    return ((Attempt.Granted) attempt).token();
  }
}
