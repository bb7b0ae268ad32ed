package dev.locksmith.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.http.JsonTrees;
import dev.locksmith.http.Layout;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testservers.StoreServer;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What both APIs keep in the store, and how they use it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EtcdStorageTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Layout LAYOUT = new Layout("/locksmith/");
  private static final String RELEASED_FORMAT =
      """
      {"format":1,"claim":"c","owner":"billing","state":"held","tokenBase":1000,\
      "since":1000,"ttl":10000,"holdFrom":1000,"holdFor":60000}""";

  @AutoClose private final StoreServer server = StoreServer.start("etcd");

  private String uri(int api) {
    return (api == 2 ? "etcd2://" : "etcd://") + server.address();
  }

  private void putHolder(int api, Layout layout, String name, String value) throws Exception {
    Etcdctl.run(
        api,
        server,
        api == 2 ? "set" : "put",
        layout.lock(name) + (api == 2 ? "" : "/holder"),
        value);
  }

  /** A request that its caller gave up on can land later, and make such a key. */
  @Test
  void onV2AKeyThatHasNoTokenYetMakesNobodyBusy() throws Exception {
    String withoutToken = RELEASED_FORMAT.replace("\"tokenBase\":1000", "\"tokenBase\":0");
    putHolder(2, new Layout("/late/"), "job", withoutToken);
    try (BlockingStore store = Steps.open(uri(2) + "?namespace=late")) {
      assertThat(store.acquire(new PlainClaim("job"), false)).isInstanceOf(Attempt.Undecided.class);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void readsFormatOneAndRefusesWhatItDoesNotKnow(int api) throws Exception {
    Layout layout = new Layout("/formats/");
    try (Locks locks = Locks.connect(uri(api) + "?namespace=formats")) {
      putHolder(api, layout, "job", RELEASED_FORMAT);
      assertThat(locks.lock("job").tryAcquire()).isEmpty();
      assertThat(locks.list()).singleElement().matches(info -> info.owner().equals("billing"));

      putHolder(api, layout, "job", "{\"format\":2}");
      assertThatThrownBy(locks.lock("job")::tryAcquire)
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("newer Locksmith");
      putHolder(api, layout, "job", "hello");
      assertThatThrownBy(locks.lock("job")::tryAcquire).hasMessageContaining("not written by");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void anIdleLockHasNoKeys(int api) throws Exception {
    try (Locks locks = Locks.connect(uri(api) + "?namespace=team/idle")) {
      try (Lease lease = locks.lock("job").acquire()) {
        assertThat(locks.lock("job").tryAcquire(Duration.ofMillis(100))).isEmpty();
      }
    }
    String keys = new Layout("/team/idle/").locks();
    assertThat(
            api == 2
                ? Etcdctl.run(2, server, "ls", keys)
                : Etcdctl.run(3, server, "get", "--prefix", keys))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aWatchTellsOfEachRelease(int api) throws Exception {
    Semaphore news = new Semaphore(0);
    try (Locks locks = Locks.builder(uri(api)).ttl(Duration.ofMinutes(1)).build();
        BlockingStore store = Steps.open(uri(api))) {
      store.watch("watched", news::release);
      for (int round = 0; round < 2; round++) {
        Lease lease = locks.lock("watched").acquire();
        await()
            .atMost(PATIENCE)
            .during(Duration.ofMillis(500))
            .until(() -> news.drainPermits() == 0);
        lease.close();
        assertThat(news.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      }
    }
  }

  @Test
  void releasingAVanishedLeaseReportsTheLoss() throws Exception {
    try (Locks locks = Locks.connect(uri(3))) {
      Lease lease = locks.lock("vanished").acquire();
      String key = Etcdctl.run(3, server, "get", "-w=json", LAYOUT.lock("vanished") + "/holder");
      String id = Long.toHexString(JsonTrees.parse(key).findPath("lease").asLong());
      Etcdctl.run(3, server, "lease", "revoke", id);
      assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
    }
  }

  @Test
  void aHoldThatNewLeadersKeptAliveEndsByTheStoresClock() throws Exception {
    Etcdctl.run(3, server, "put", LAYOUT.lock("overdue") + "/hold", RELEASED_FORMAT);
    try (Locks locks = Locks.connect(uri(3))) {
      assertThat(locks.lock("overdue").tryAcquire()).isPresent();
    }
  }

  @Test
  void tokensRiseAfterTheDiskIsWiped() throws Exception {
    long[] before = new long[4];
    for (int api = 2; api <= 3; api++) {
      try (Locks locks = Locks.connect(uri(api))) {
        for (int i = 0; i < 5; i++) {
          before[api] = locks.lock("wiped").tryRun(Lease::token).orElseThrow();
        }
      }
    }
    server.kill();
    Files.move(server.dir().resolve("data"), server.dir().resolve("old-" + UUID.randomUUID()));
    // The store tells the time in whole seconds.
    Thread.sleep(1000);
    server.restart();
    for (int api = 2; api <= 3; api++) {
      try (Locks locks = Locks.connect(uri(api))) {
        assertThat(locks.lock("wiped").acquire().token()).isGreaterThan(before[api]);
      }
    }
  }

  @Test
  void theTtlIsWhatTheServerGrants() {
    try (Locks v3 = Locks.builder(uri(3)).ttl(Duration.ofSeconds(1)).build();
        Locks v2 = Locks.builder(uri(2)).ttl(Duration.ofMillis(2500)).build()) {
      assertThat(v3.ttl()).isEqualTo(Duration.ofSeconds(2));
      assertThat(v2.ttl()).isEqualTo(Duration.ofSeconds(3));
      assertThat(v3.inspect()).noneMatch(found -> found.severity() == Finding.Severity.UNSAFE);
      assertThat(v2.inspect()).singleElement().matches(found -> found.problem().contains("clock"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void closingEndsItsOwnClientsThreadsAndSparesABorrowedClient(int api) throws Exception {
    HttpClient borrowed = HttpClient.newHttpClient();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Locks own = Locks.connect(uri(api));
    own.lock("threads").acquire();
    assertThat(own.lock("threads").tryAcquire(Duration.ofMillis(300))).isEmpty();
    own.close();
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().matches("(locksmith|HttpClient).*"))
                    .isSubsetOf(before));
    // Still reachable here, so it was not the collector that ended them.
    assertThat(own.ttl()).isPositive();

    for (int use = 0; use < 2; use++) {
      try (Locks locks = EtcdLocks.builder(borrowed, uri(api)).build()) {
        assertThat(locks.lock("threads").tryAcquire()).isPresent();
      }
    }
  }
}
