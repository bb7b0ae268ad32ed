package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spring.registry.LocksmithLockRegistry;
import dev.locksmith.testkit.EmbeddedServer;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testkit.TestLocks;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.leader.Context;
import org.springframework.integration.leader.DefaultCandidate;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.DefaultLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;

/** Its types are raw, as in Spring Integration 6.5, and unlocking is itself under test. */
@SuppressWarnings({"rawtypes", "unchecked", "LockNotBeforeTry"})
class LockRegistryTest extends ContextTest {
  private final List<String> events = new CopyOnWriteArrayList<>();

  @AutoClose private final TestLocks store = TestLocks.create();

  /** A candidate with its running initiator. */
  private class Contender extends DefaultCandidate implements AutoCloseable {
    private final LockRegistryLeaderInitiator initiator;

    Contender(String id, Locks locks, long heartbeatMillis) {
      super(id, job);
      initiator = new LockRegistryLeaderInitiator(new LocksmithLockRegistry(locks), this);
      initiator.setApplicationEventPublisher(event -> {});
      initiator.setHeartBeatMillis(heartbeatMillis);
    }

    Contender start() {
      initiator.start();
      return this;
    }

    boolean leads() {
      return initiator.getContext().isLeader();
    }

    @Override
    public void onGranted(Context context) {
      events.add(getId() + " granted");
    }

    @Override
    public void onRevoked(Context context) {
      events.add(getId() + " revoked");
    }

    @Override
    public void close() {
      initiator.stop();
    }
  }

  @SideBySide
  void theRegistrysLocksAreReentrantAndAreThoseOfTheSameName() throws Exception {
    LockRegistry registry = start(Object.class).getBean(LockRegistry.class);
    Lock lock = registry.obtain(job);
    lock.lock();
    assertThat(registry.obtain(UUID.fromString(job)).tryLock()).isTrue();
    lock.unlock();
    assertThat(other.lock(job).tryAcquire()).isEmpty();
    assertThat(threads.submit(() -> lock.tryLock()).get()).isFalse();
    assertThatThrownBy(threads.submit(lock::unlock)::get)
        .hasCauseInstanceOf(IllegalMonitorStateException.class);
    lock.unlock();
    assertThat(isTaken(job)).isFalse();
    assertThatThrownBy(() -> registry.obtain(new byte[1])).hasMessageContaining("toString");
  }

  static class TypedUser {
    @Autowired LockRegistry<Lock> registry;
  }

  @SideBySide
  @DisabledIfSystemProperty(named = "boot3", matches = ".*")
  void version7CanInjectItWithItsTypeParameter() {
    assertThat(bean(TypedUser.class).registry).isInstanceOf(LocksmithLockRegistry.class);
  }

  static class OwnRegistry {
    @Bean
    LockRegistry registry() {
      return new DefaultLockRegistry();
    }
  }

  @SideBySide
  void theApplicationsOwnRegistryStays() {
    assertThat(start(OwnRegistry.class).getBean(LockRegistry.class))
        .isInstanceOf(DefaultLockRegistry.class);
  }

  @SideBySide
  void aHolderHearsOfALossAndKeepsNoInterrupt() {
    Lock lock = new LocksmithLockRegistry(store.locks()).obtain(job);
    lock.lock();
    Thread holder = Thread.currentThread();
    var unused = threads.submit(() -> store.loseLeases(job));
    while (!holder.isInterrupted()) {
      LockSupport.park();
    }
    assertThatThrownBy(lock::tryLock).isInstanceOf(LockLostException.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
    assertThat(holder.isInterrupted()).isFalse();
  }

  @SideBySide
  void anOutageIsNeverBusy() {
    store.makeUnavailable();
    assertThatThrownBy(new LocksmithLockRegistry(store.locks()).obtain(job)::tryLock)
        .isInstanceOf(LockUnavailableException.class);
  }

  @SideBySide
  void oneCandidateLeadsAndHandsOverWhenItStops() {
    try (Contender first = new Contender("first", store.locks(), 20).start()) {
      until(first::leads);
      try (Contender second = new Contender("second", store.rival(), 20).start()) {
        await().during(Duration.ofMillis(200)).until(() -> !second.leads());
        first.close();
        until(() -> events.size() == 3);
        assertThat(events).containsOnly("first granted", "first revoked", "second granted");
      }
    }
  }

  @SideBySide
  void aLeaderThatLosesItsLeaseStepsDownBeforeItsNextHeartbeatAndStandsAgain() {
    try (Contender leader =
        new Contender("a", store.locks(), Duration.ofHours(1).toMillis()).start()) {
      until(() -> events.size() == 1);
      store.loseLeases(job);
      until(() -> events.size() == 3);
      assertThat(events).containsExactly("a granted", "a revoked", "a granted");
    }
  }

  @SideBySide
  void aLeaderThatWorksInOnGrantedIsStoppedToo() {
    Contender working =
        new Contender("a", store.locks(), 20) {
          @Override
          public void onGranted(Context context) {
            super.onGranted(context);
            try {
              new CountDownLatch(1).await();
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
            }
          }
        };
    try (Contender leader = working.start()) {
      until(() -> events.size() == 1);
      store.loseLeases(job);
      until(() -> events.contains("a revoked"));
    }
  }

  @SideBySide
  void aLeaderThatIsCutOffStepsDownAndStandsAgainAfterTheOutage() {
    try (EmbeddedServer server = EmbeddedServer.start();
        Relay relay = Relay.to(server.port());
        Locks near = Locks.connect(server.uri());
        Locks far =
            Locks.builder("locksmith://" + relay.address()).ttl(Duration.ofSeconds(2)).build();
        Contender first = new Contender("first", far, 500).start()) {
      until(first::leads);
      relay.swallow();
      try (Contender second = new Contender("second", near, 500).start()) {
        until(() -> second.leads() && !first.leads());
        relay.restore();
      }
      until(first::leads);
    }
  }
}
