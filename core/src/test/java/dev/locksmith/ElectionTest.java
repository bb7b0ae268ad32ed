package dev.locksmith;

import static dev.locksmith.Election.Event.ACQUIRED;
import static dev.locksmith.Election.Event.LOST;
import static dev.locksmith.Election.Event.RELEASED;
import static dev.locksmith.Election.Event.RELEASE_STARTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElectionTest {
  @AutoClose final Locks locks = Locks.connect("memory:");
  private final String name = "leader-" + UUID.randomUUID();
  private final BlockingQueue<String> told = new LinkedBlockingQueue<>();

  private class Service implements ElectionListener {
    private final String id;
    volatile Lease lease;

    Service(String id) {
      this.id = id;
    }

    @Override
    public void acquired(Lease lease) {
      this.lease = lease;
      told.add(id + " starts");
    }

    @Override
    public void lost() {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
      told.add(id + " has stopped");
    }
  }

  private void expect(String... messages) throws InterruptedException {
    for (String message : messages) {
      assertThat(told.poll(30, TimeUnit.SECONDS)).isEqualTo(message);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLeaderStopsBeforeItsSuccessorStarts(boolean byClosingLocks) throws Exception {
    try (Locks own = Locks.connect("memory:")) {
      Election a = own.elect(name, new Service("a"));
      expect("a starts");
      Election b = locks.elect(name, new Service("b"));
      assertThat(a.isLeader()).isTrue();
      assertThat(b.isLeader()).isFalse();
      (byClosingLocks ? own : a).close();
      assertThat(told.poll()).isEqualTo("a has stopped");
      expect("b starts");
      assertThat(a.isLeader()).isFalse();
    }
  }

  @Test
  void anEvictedLeaderStopsFirstAndStandsAgain() throws Exception {
    Election a = locks.elect(name, new Service("a"));
    expect("a starts");
    Recorder events = Recorder.of(a, Long.MAX_VALUE);
    Election b = locks.elect(name, new Service("b"));
    await().until(() -> locks.list().stream().anyMatch(this::hasOneWaiter));
    locks.evict(name);
    expect("a has stopped", "b starts");
    b.close();
    expect("b has stopped", "a starts");
    a.close();
    assertThat(events.end).isCompleted();
    assertThat(events.seen)
        .containsExactly(ACQUIRED, LOST, RELEASED, ACQUIRED, RELEASE_STARTED, RELEASED);
  }

  private boolean hasOneWaiter(LockInfo info) {
    return info.name().equals(name) && info.waiters().orElseThrow() == 1;
  }

  @Test
  void aLeaderCutOffIsToldWhileItsLeaseStillStands() throws Exception {
    FakeStore store = new FakeStore();
    store.renew = CompletableFuture::new;
    CompletableFuture<Duration> left = new CompletableFuture<>();
    try (Locks cutOff = store.connect(Duration.ofSeconds(6))) {
      cutOff.elect(
          name,
          new Service("a") {
            @Override
            public void lost() {
              left.complete(lease.remaining());
            }
          });
      assertThat(left.get()).isPositive().isLessThanOrEqualTo(Duration.ofMillis(1200));
    }
  }

  @Test
  void workDoneInsideAcquiredIsInterrupted() throws Exception {
    Service blocking =
        new Service("a") {
          @Override
          public void acquired(Lease lease) {
            super.acquired(lease);
            assertThatThrownBy(new CountDownLatch(1)::await);
            told.add("interrupted");
          }
        };
    Election election = locks.elect(name, blocking);
    expect("a starts");
    election.close();
    expect("interrupted", "a has stopped");
  }

  @Test
  void aServiceThatFailsToStartMakesWayAndTriesAgain() throws Exception {
    locks.elect(
        name,
        new Service("a") {
          @Override
          public void acquired(Lease next) {
            boolean first = lease == null;
            super.acquired(next);
            if (first) {
              throw new IllegalStateException("a failure that this test expects");
            }
          }
        });
    expect("a starts", "a has stopped", "a starts");
  }

  @Test
  void aListenerMayCloseItsLocks() throws Exception {
    Locks own = Locks.connect("memory:");
    own.elect(
        name,
        new Service("a") {
          @Override
          public void acquired(Lease lease) {
            own.close();
            super.acquired(lease);
          }
        });
    expect("a starts");
    locks.elect(name, new Service("b"));
    expect("a has stopped", "b starts");
  }

  @Test
  void aCandidateThatWithdrawsLeavesTheQueue() throws Exception {
    Lease held = locks.lock(name).acquire();
    Election candidate = locks.elect(name, new Service("a"));
    await().until(() -> locks.list().stream().anyMatch(this::hasOneWaiter));
    candidate.close();
    held.close();
    assertThat(locks.lock(name).tryAcquire()).isPresent();
    assertThat(told).isEmpty();
  }

  @Test
  void aSubscriberGetsOnlyWhatItAsksForAndMissesNothing() {
    Election election = locks.elect(name);
    Recorder events = Recorder.of(election, 1);
    await().until(() -> !events.seen.isEmpty());
    election.close();
    assertThat(events.seen).containsExactly(ACQUIRED);
    events.subscription.request(5);
    assertThat(events.seen).containsExactly(ACQUIRED, RELEASE_STARTED, RELEASED);
    assertThat(events.end).isCompleted();
    assertThat(Recorder.of(election, 1).end).isCompleted();
  }

  private static final class Recorder implements Flow.Subscriber<Election.Event> {
    final List<Election.Event> seen = new CopyOnWriteArrayList<>();
    final CompletableFuture<Boolean> end = new CompletableFuture<>();
    volatile Flow.Subscription subscription;

    static Recorder of(Election election, long demand) {
      Recorder recorder = new Recorder();
      election.events().subscribe(recorder);
      recorder.subscription.request(demand);
      return recorder;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      this.subscription = subscription;
    }

    @Override
    public void onNext(Election.Event event) {
      seen.add(event);
    }

    @Override
    public void onError(Throwable failure) {
      end.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      end.complete(true);
    }
  }
}
