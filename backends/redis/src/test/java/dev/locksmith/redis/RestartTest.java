package dev.locksmith.redis;

import static dev.locksmith.redis.Clients.take;
import static dev.locksmith.redis.Servers.QUARANTINE;
import static dev.locksmith.redis.Servers.send;
import static dev.locksmith.redis.Servers.since;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testservers.StoreServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Servers that may have forgotten a holder. */
class RestartTest {
  @AutoClose private final Servers servers = new Servers();
  @AutoClose private final Clients clients = new Clients();

  @Test
  void aServerWithoutDurableDataGrantsNothingForAWhileAndNeverSaysBusy() throws Exception {
    StoreServer redis = servers.durable();
    String uri = "redis://" + redis.address();
    Locks locks = clients.connect(uri);
    Lease released = take(locks, "released");
    send(redis, "SAVE");
    released.close();
    Lease forgotten = take(locks, "forgotten");
    Locks patient = clients.connect(Locks.builder(uri).ttl(Duration.ofSeconds(13)));
    Locks hasty = clients.connect(Locks.builder(uri).ttl(Duration.ofSeconds(5)));

    redis.kill();
    long restartedAt = System.nanoTime();
    // It comes back from the snapshot, which has the released lock and lacks the held one.
    redis.launch().awaitReady();
    StoreServer everySecond = servers.inMemory("--appendonly", "yes");
    StoreServer secretive =
        servers.durable("--user", "app", "on", ">pw", "~*", "+@all", "-@dangerous");
    Locks restricted = clients.connect("redis://app:pw@" + secretive.address());

    CompletableFuture<Boolean> overlapped =
        hasty
            .lock("forgotten")
            .tryAcquireAsync()
            .thenApply(
                lease -> lease.orElseThrow().token() <= forgotten.token() || forgotten.isHeld());
    List<CompletableFuture<Duration>> waits =
        List.of(
            waitFor(hasty, "released", restartedAt),
            waitFor(clients.connect("redis://" + everySecond.address()), "a", restartedAt),
            waitFor(restricted, "a", restartedAt));
    assertThat(waitFor(patient, "other", restartedAt).get(60, TimeUnit.SECONDS))
        .isGreaterThan(patient.ttl());
    assertThat(waits).allSatisfy(wait -> assertThat(wait.join()).isGreaterThan(QUARANTINE));
    assertThat(overlapped.join()).isFalse();

    assertThat(locks.inspect())
        .singleElement()
        .extracting(Finding::remedy)
        .asString()
        .contains("appendfsync always");
    assertThat(restricted.inspect())
        .extracting(Finding::remedy)
        .anyMatch(remedy -> remedy.contains("+info"));

    // A user without channels polls.
    Lease lease = take(restricted, "b");
    assertThat(restricted.lock("b").tryAcquire(Duration.ofMillis(300))).isEmpty();
    CompletableFuture<Lease> next = restricted.lock("b").acquireAsync();
    lease.close();
    next.get(60, TimeUnit.SECONDS).close();
  }

  @Test
  void aRedlockNodeThatRestartedEmptyCannotMakeASecondMajority() throws Exception {
    List<StoreServer> nodes = servers.durable(3);
    String uri = "redlock://" + Servers.addresses(nodes);
    nodes.get(2).kill();
    Claim holder = new PlainClaim("job");
    BlockingStore store = clients.steps(uri);
    long askedAt = System.nanoTime();
    long token = ((Attempt.Granted) store.acquire(holder, false)).token();

    // The holder has nodes 0 and 1. Node 2 never knew of it, and node 1 forgets.
    nodes.get(2).restart();
    nodes.get(1).kill();
    nodes.get(1).launch().awaitReady();
    assertThat(send(nodes.get(1), "DBSIZE")).isEqualTo("0");
    Locks rival = clients.connect(uri);
    Lease next = take(rival, "job");
    assertThat(since(askedAt)).isGreaterThan(Clients.TTL);
    assertThat(next.token()).isGreaterThan(token);
  }

  private static CompletableFuture<Duration> waitFor(Locks locks, String name, long start) {
    return locks
        .lock(name)
        .tryAcquireAsync()
        .thenApply(lease -> lease.map(granted -> since(start)).orElseThrow());
  }
}
