package dev.locksmith;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LockListenerTest {
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private final String prefix = UUID.randomUUID().toString();
  private final Locks locks = connect().listener(this::asked).build();
  private final Locks rival = connect().owner("rival").build();

  private Locks.Builder connect() {
    return Locks.builder("memory:").prefix(prefix);
  }

  private LockListener.Call asked(String name, LockListener.Use use) {
    heard.add(use + " " + name);
    return new LockListener.Call() {
      @Override
      public void granted() {
        heard.add("granted");
      }

      @Override
      public void busy() {
        heard.add("busy");
      }

      @Override
      public void failed(Throwable cause) {
        heard.add(cause.getClass().getSimpleName());
      }

      @Override
      public void released() {
        heard.add("released");
      }

      @Override
      public void lost() {
        heard.add("lost");
      }
    };
  }

  private void expect(String... events) throws InterruptedException {
    for (String event : events) {
      assertThat(heard.poll(30, TimeUnit.SECONDS)).isEqualTo(event);
    }
  }

  @AfterEach
  void nothingElseWasHeard() {
    locks.close();
    rival.close();
    assertThat(heard).isEmpty();
  }

  @Test
  void eachKindOfCallIsHeardOnceFromItsStartToItsRelease() throws Exception {
    locks.lock("a").execute(lease -> {});
    expect("EXCLUSIVE a", "granted", "released");
    locks.sharedLock("a").acquireAsync().get().closeAsync().get();
    expect("SHARED a", "granted", "released");
    locks.semaphore("b", 2).runAsync(lease -> completedFuture(1)).get();
    expect("PERMIT b", "granted", "released");
    locks.lockAll("a", "c").holdAtLeast(Duration.ofMillis(1)).acquire().close();
    expect("SET a, c", "granted", "released");
    Job job = locks.job("d", Schedule.everyMonths(12));
    job.run(attempt -> {});
    job.run(attempt -> {});
    expect("JOB d", "granted", "released", "JOB d", "busy");
  }

  @Test
  void aHeardJobStillRecordsItsFailure() throws Exception {
    Job job = locks.job("a", Schedule.everyMonths(12));
    assertThatThrownBy(() -> job.run(attempt -> Integer.parseInt("x")))
        .isInstanceOf(NumberFormatException.class);
    assertThat(locks.history("a").get(0).toString()).contains("NumberFormatException");
    heard.clear();
  }

  @Test
  void aCallThatGetsNothingSaysWhy() throws Exception {
    Lease taken = rival.lock("a").acquire();
    assertThatThrownBy(() -> locks.lock("a").acquire(Duration.ofMillis(20)))
        .isInstanceOf(LockBusyException.class)
        .hasMessage("lock \"a\" is busy");
    expect("EXCLUSIVE a", "busy");
    locks.lock("a").acquireAsync().cancel(false);
    expect("EXCLUSIVE a", "CancellationException");
    taken.close();
    DistributedLock lock = locks.lock("a");
    locks.close();
    assertThatThrownBy(lock::tryAcquire).isInstanceOf(IllegalStateException.class);
    expect("EXCLUSIVE a", "IllegalStateException");
  }

  @Test
  void aLossIsHeardInPlaceOfTheRelease() throws Exception {
    Lease lease = locks.lock("a").holdAtMost(Duration.ofMillis(20)).acquire();
    expect("EXCLUSIVE a", "granted", "lost");
    assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
  }

  @Test
  void aTermOfOfficeIsHeardAndAnyoneCanLookItUp() throws Exception {
    assertThat(rival.leader("a")).isEmpty();
    try (Election election = locks.elect("a")) {
      expect("ELECTION a", "granted");
      assertThat(rival.leader("a").orElseThrow().owner()).isNotEqualTo("rival");
    }
    expect("released");
    assertThat(rival.leader("a")).isEmpty();
  }

  @Test
  void aListenerThatThrowsCostsNoLock() throws Exception {
    LockListener.Call broken =
        new LockListener.Call() {
          @Override
          public void granted() {
            throw new IllegalStateException("broken on purpose");
          }
        };
    try (Locks unlucky = connect().listener((name, use) -> broken).build()) {
      unlucky.lock("a").acquire(Duration.ZERO).close();
    }
    assertThat(rival.holders("a")).isEmpty();
  }
}
