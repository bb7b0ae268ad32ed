package dev.locksmith.redis;

import static dev.locksmith.redis.Servers.eventually;
import static dev.locksmith.redis.Servers.send;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.DirectSteps;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testservers.StoreServer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Acquires and releases that block nobody, on a master whose replicas must confirm them. */
class DirectStepsTest {
  @AutoClose private final Servers servers = new Servers();
  @AutoClose private final Clients clients = new Clients();
  private BlockingStore store;

  @ParameterizedTest
  @ValueSource(strings = {"sentinel", "cluster", "borrowed"})
  void aStepCountsOnlyOnceTheReplicaHasIt(String mode) throws Exception {
    List<StoreServer> shard = open(mode);
    StoreServer replica = shard.get(1);
    Claim holder = new PlainClaim("job");
    assertThat(acquire(holder)).isInstanceOf(Attempt.Granted.class);
    assertThat(send(replica, "KEYS", "*:lock:job")).isNotEqualTo("[]");
    assertThat(release(holder)).isTrue();
    assertThat(send(replica, "KEYS", "*:lock:job")).isEqualTo("[]");

    replica.pause();
    assertThat(acquire(holder)).isInstanceOf(Attempt.Undecided.class);
    assertThat(direct().releaseDirectly(holder).get()).isEmpty();
    replica.resume();
    eventually().until(() -> store.acquire(holder, false) instanceof Attempt.Granted);
    assertThat(acquire(holder)).isInstanceOf(Attempt.Granted.class);

    replica.pause();
    assertThatThrownBy(() -> release(holder)).hasMessageContaining("replica");
  }

  @Test
  void aReplicaThatHasJoinedSinceTheLastStepMustConfirmToo() throws Exception {
    StoreServer master = open("borrowed").get(0);
    StoreServer second = servers.replicaOf(master);
    eventually().until(() -> send(master, "INFO").split("state=online", -1).length == 3);
    BlockingStore other = clients.steps("redis://" + master.address());
    eventually().until(() -> other.acquire(new PlainClaim("b"), false) instanceof Attempt.Busy);
    second.pause();
    assertThat(acquire(new PlainClaim("job"))).isInstanceOf(Attempt.Undecided.class);
  }

  @Test
  void aMasterWhoseReplicaWasPromotedGrantsNothingAndItsLeasesGoOn() throws Exception {
    List<StoreServer> shard = open("borrowed");
    Claim holder = new PlainClaim("job");
    long token = ((Attempt.Granted) acquire(holder)).token();
    send(shard.get(1), "REPLICAOF", "NO", "ONE");
    eventually().until(() -> send(shard.get(0), "INFO").contains("connected_slaves:0"));
    assertThat(acquire(new PlainClaim("job"))).isInstanceOf(Attempt.Undecided.class);
    assertThat(store.renew(holder, token)).isTrue();
  }

  /** Returns the master and its replica. */
  private List<StoreServer> open(String mode) throws StoreException, ReflectiveOperationException {
    List<StoreServer> shard;
    if (mode.equals("cluster")) {
      shard = servers.clusterOfOneShard();
      store = clients.steps("redis-cluster://" + shard.get(0).address());
    } else {
      StoreServer master = servers.durable();
      shard = List.of(master, servers.replicaOf(master));
      store =
          mode.equals("sentinel")
              ? clients.steps("redis://" + servers.sentinel(master).address() + "?sentinel=main")
              : clients.steps(Borrowed.server(master.port()));
    }
    Claim first = new PlainClaim("job");
    eventually().until(() -> store.acquire(first, false) instanceof Attempt.Granted);
    store.release(first);
    return shard;
  }

  private DirectSteps direct() {
    return (DirectSteps) store;
  }

  private Attempt acquire(Claim claim) throws Exception {
    return onceSent(() -> direct().acquireDirectly(claim, false));
  }

  private boolean release(Claim claim) throws Exception {
    return onceSent(() -> direct().releaseDirectly(claim));
  }

  /** A connection that is new or has been quiet takes no step at first. */
  private static <T> T onceSent(Callable<CompletableFuture<Optional<T>>> step) {
    return eventually()
        .pollInSameThread()
        .until(() -> step.call().get(60, SECONDS), Optional::isPresent)
        .orElseThrow();
  }
}
