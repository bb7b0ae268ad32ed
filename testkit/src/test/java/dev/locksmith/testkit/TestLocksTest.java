package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Job;
import dev.locksmith.JobResult;
import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TestLocksTest {
  private final TestLocks store = TestLocks.create();
  private final Locks locks = store.locks();

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aLostLeaseIsOverAndItsLockFreeOnReturn() throws Exception {
    Lease lease = locks.lock("billing").acquire();
    assertThat(store.rival().lock("billing").tryAcquire()).isEmpty();
    store.loseLeases("billing");
    assertThat(lease.isHeld()).isFalse();
    Lease next = store.rival().lock("billing").tryAcquire().orElseThrow();
    assertThat(next.token()).isGreaterThan(lease.token());
    assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
    next.close();
    assertThatThrownBy(() -> store.loseLeases("billing")).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aRunningTaskIsInterrupted() {
    assertThatThrownBy(
            () ->
                locks
                    .semaphore("exports", 2)
                    .execute(
                        lease -> {
                          store.loseLeases("exports");
                          new CountDownLatch(1).await();
                        }))
        .isInstanceOf(LockLostException.class);
  }

  @Test
  void anUnavailableStoreFailsTriesAndKeepsWaiters() throws Exception {
    Job job = locks.job("monthly", Schedule.everyMonths(1));
    store.makeUnavailable();
    assertThatThrownBy(locks.lock("billing")::tryAcquire)
        .isInstanceOf(LockUnavailableException.class);
    assertThatThrownBy(() -> job.run(attempt -> {})).isInstanceOf(LockUnavailableException.class);
    assertThatThrownBy(locks::list).isInstanceOf(LockUnavailableException.class);
    CompletableFuture<Lease> waiter = locks.lock("billing").acquireAsync();
    assertThat(waiter).isNotDone();
    store.restore();
    waiter.get().close();
    assertThat(job.run(attempt -> {})).isEqualTo(JobResult.RAN);
  }

  @Test
  void testsShareNothing() throws Exception {
    try (TestLocks other = TestLocks.create();
        Lease lease = locks.lock("billing").acquire()) {
      assertThat(other.locks().list()).isEmpty();
      other.makeUnavailable();
      assertThat(locks.holders("billing")).hasSize(1);
    }
  }
}
