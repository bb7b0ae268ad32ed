package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class ShutdownTest extends ContextTest {
  static class Job {
    @Locked("closing")
    public <T> T run(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  private final CountDownLatch started = new CountDownLatch(1);

  @Test
  void aWaiterIsTurnedAwayAtOnce() throws Exception {
    var context = start(Job.class);
    Job job = context.getBean(Job.class);
    try (Lease held = other.lock("closing").acquire()) {
      Future<String> waiting = threads.submit(() -> job.run(() -> "ran"));
      awaitWaiter();
      context.close();
      assertThatThrownBy(waiting::get).hasCauseInstanceOf(LockUnavailableException.class);
    }
  }

  @Test
  void aSlowMethodIsInterruptedAndCleansUpUnderItsLock() throws Exception {
    properties.put("locksmith.shutdown-wait", "100ms");
    var context = start(Job.class);
    Callable<Boolean> slow =
        () -> {
          started.countDown();
          assertThatThrownBy(() -> Thread.sleep(PATIENCE.toMillis()))
              .isInstanceOf(InterruptedException.class);
          Thread.sleep(200);
          return isTaken("closing");
        };
    Future<Boolean> heldToTheEnd = threads.submit(() -> context.getBean(Job.class).run(slow));
    started.await();
    context.close();
    assertThat(heldToTheEnd.get()).isTrue();
    assertThat(isTaken("closing")).isFalse();
  }

  @Test
  void aMethodThatWillNotStopKeepsItsLockPastTheClose() throws Exception {
    properties.putAll(Map.of("locksmith.shutdown-wait", "0", "locksmith.ttl", "60s"));
    var context = start(Job.class);
    CompletableFuture<Boolean> end = new CompletableFuture<>();
    Callable<Boolean> deaf =
        () -> {
          started.countDown();
          return end.join();
        };
    Future<Boolean> job = threads.submit(() -> context.getBean(Job.class).run(deaf));
    started.await();
    context.close();
    boolean kept = other.evict("closing");
    end.complete(true);
    assertThat(kept).isTrue();
    assertThatThrownBy(job::get).hasCauseInstanceOf(LockLostException.class);
  }
}
