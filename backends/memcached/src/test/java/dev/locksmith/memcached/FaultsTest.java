package dev.locksmith.memcached;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that are full, crowded or forgetful. They start together, to share one quarantine. */
class FaultsTest {
  private static final int OTHERS = 40_000;

  @AutoClose private static StoreServer small;
  @AutoClose private static StoreServer crowded;
  @AutoClose private static StoreServer forgetful;

  @BeforeAll
  static void start() {
    small = StoreServer.start("memcached", "-M", "-m", "2");
    crowded = StoreServer.start("memcached", "-M");
    forgetful = StoreServer.start("memcached", "-M");
  }

  @Test
  void aServerThatRestartsAdmitsNoRivalOfAHolderThatIsCutOff() {
    try (Relay relay = Relay.to(forgetful.port());
        Locks cutOff =
            Locks.builder("memcached://" + relay.address()).ttl(Duration.ofMinutes(1)).build();
        Locks rival = Locks.connect(uri(forgetful))) {
      Lease forgotten = take(cutOff, "job");
      relay.swallow();
      forgetful.restart();
      take(rival, "job");
      assertThat(forgotten.isHeld()).as("two holders").isFalse();
      assertThat(cutOff.ttl()).isEqualTo(Duration.ofSeconds(10));
    }
  }

  @Test
  void aFullServerStillReleasesAndSaysWhatIsWrong() throws Exception {
    try (Locks locks = Locks.connect(uri(small));
        BlockingStore store = steps(small)) {
      take(locks, "one").close();
      Claim claim = new PlainClaim("job");
      long token = ((Attempt.Granted) store.acquire(claim, false)).token();
      fill(small);
      assertThatThrownBy(() -> store.renew(claim, token)).hasMessageContaining("is full");
      assertThat(locks.inspect()).anyMatch(finding -> finding.problem().contains("of memory"));
      assertThat(store.release(claim)).isTrue();
      assertThat(store.grantsOf("job")).isEmpty();
    }
  }

  /** A write that a stalled server takes late keeps its key for longer than the lease in it. */
  @Test
  void aKeyThatOutlivesItsLeaseIsNotBusyForItsClaimAndCanBeReleased() throws Exception {
    try (Locks locks = Locks.connect(uri(crowded));
        BlockingStore store = steps(crowded)) {
      take(locks, "after the quarantine").close();
      Claim claim = new PlainClaim("late");
      String lapsed = new MemcachedGrant(claim.id(), 7, 1, 2, 0, false, "late", "test").encode();
      Admin.send(
          crowded,
          "set %s 0 600 %d\r\n".formatted(MemcachedStore.key("late"), lapsed.length()) + lapsed);

      assertThat(store.acquire(claim, false)).isInstanceOf(Attempt.Undecided.class);
      assertThat(store.release(claim)).isFalse();
      assertThat(store.grantsOf("late")).isEmpty();
    }
  }

  /** Memory is kept in classes by size, so this takes what is left of each that a lock can use. */
  private static void fill(StoreServer server) throws IOException {
    StringBuilder commands = new StringBuilder();
    for (int size = 100; size <= 400; size += 25) {
      for (int i = 0; i < 8000; i++) {
        commands.append("set filler%d.%d 0 0 %d noreply\r\n".formatted(size, i, size));
        commands.append("x".repeat(size)).append("\r\n");
      }
    }
    Admin.send(server, commands + "version");
  }

  @Test
  void aKeyWhoseClaimHasNoTokenYetIsNotBusy() throws Exception {
    try (Locks locks = Locks.connect(uri(crowded));
        BlockingStore store = steps(crowded)) {
      take(locks, "one").close();
      Admin.set(crowded, MemcachedStore.key("begun"), "1 x 0 1 2100000000 0 0 begun host");
      assertThat(store.acquire(new PlainClaim("begun"), false))
          .isInstanceOf(Attempt.Undecided.class);
    }
  }

  @Test
  void evictionAndListingTakeFewRoundTrips() throws Exception {
    StringBuilder commands = new StringBuilder();
    for (int i = 1; i <= OTHERS; i++) {
      String value = "1 x %d 1 0 2100000000 0 other%d host".formatted(i, i);
      commands.append(
          "set %s 0 0 %d noreply\r\n%s\r\n"
              .formatted(MemcachedStore.key("other" + i), value.length(), value));
    }
    Admin.send(crowded, commands + "version");
    AtomicInteger roundTrips = new AtomicInteger();
    Cache counted =
        Watched.cache(
            crowded,
            (command, reply) -> {
              roundTrips.incrementAndGet();
              return reply;
            });
    try (Locks locks = Watched.locks(counted, false)) {
      locks.lock("job").holdAtLeast(Duration.ofHours(1)).tryAcquire().orElseThrow().close();
      roundTrips.set(0);
      assertThat(locks.evict("job")).isTrue();
      assertThat(roundTrips.getAndSet(0)).isLessThan(50);
      assertThat(locks.list()).hasSize(OTHERS);
      assertThat(roundTrips.get()).isLessThan(50);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"evictions", "cas_enabled", "flush_enabled"})
  void aHiddenSettingIsNeverCalledSafe(String setting) {
    Cache hiding =
        Watched.cache(
            crowded,
            (command, reply) -> {
              if (command.equals("settings")) {
                ((Map<?, ?>) reply).remove(setting);
              }
              return reply;
            });
    try (Locks locks = Watched.locks(hiding, true)) {
      assertThat(locks.inspect())
          .filteredOn(finding -> finding.severity() == Finding.Severity.UNCHECKED)
          .singleElement()
          .matches(finding -> finding.problem().contains(setting));
    }
  }

  private static BlockingStore steps(StoreServer server) throws Exception {
    return (BlockingStore)
        new MemcachedProvider()
            .open(StoreUri.parse(uri(server)), new StoreSettings(Duration.ofSeconds(10), "test"));
  }

  private static Lease take(Locks locks, String name) {
    return locks.lock(name).tryAcquire().orElseThrow();
  }

  private static String uri(StoreServer server) {
    return "memcached://" + server.address();
  }
}
