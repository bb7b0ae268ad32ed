package dev.locksmith.redis;

import static dev.locksmith.redis.Clients.take;
import static dev.locksmith.redis.Servers.eventually;
import static dev.locksmith.redis.Servers.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testkit.Relay;
import dev.locksmith.testservers.HostsFile;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Connections that die unseen, and names that have several addresses or get another. */
class ConnectionTest {
  @AutoClose private final Servers servers = new Servers();
  @AutoClose private final Clients clients = new Clients();

  @Test
  void aForgottenSubscriptionIsReplaced() throws Exception {
    StoreServer redis = servers.durable();
    Lease lease = take(clients.connect("redis://" + redis.address()), "a");
    try (Relay relay = Relay.to(redis.port())) {
      BlockingStore store = clients.steps("redis://" + relay.address());
      Semaphore woken = new Semaphore(0);
      store.watch("a", woken::release);
      assertThat(woken.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
      relay.forget();
      eventually()
          .ignoreExceptions()
          .until(() -> store.acquire(new PlainClaim("a"), true) != null && woken.tryAcquire());
      lease.close();
      assertThat(woken.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void theFirstTryWorksAfterAClustersConnectionsWereForgotten() throws Exception {
    StoreServer node = servers.clusterOfOneShard().get(0);
    try (Relay relay = Relay.to(node.port())) {
      send(node, "CONFIG", "SET", "cluster-announce-port", "" + relay.port());
      Locks locks = clients.connect("redis-cluster://" + relay.address());
      take(locks, "job").close();
      Thread.sleep(1000);
      relay.forget();
      take(locks, "job").close();
    }
  }

  @Test
  void aSilentAddressOfANameIsPassedOver() throws Exception {
    StoreServer redis = servers.durable();
    HostsFile.map("two.test", "127.0.0.2", "127.0.0.3", "127.0.0.1");
    List<Socket> backlog = new ArrayList<>();
    try (ServerSocket silent =
        new ServerSocket(redis.port(), 1, InetAddress.getByName("127.0.0.2"))) {
      fill(silent, backlog);
      // Several times, so that no lucky order of the addresses passes.
      for (int i = 0; i < 8; i++) {
        long start = System.nanoTime();
        clients.steps("redis://two.test:" + redis.port());
        assertThat(Servers.since(start)).isLessThan(Duration.ofSeconds(5));
      }
    } finally {
      for (Socket socket : backlog) {
        socket.close();
      }
    }
  }

  /** Linux ignores those who connect to a listener whose queue is full. */
  private static void fill(ServerSocket listener, List<Socket> backlog) throws IOException {
    try {
      while (backlog.size() < 20) {
        Socket socket = new Socket();
        backlog.add(socket);
        socket.connect(listener.getLocalSocketAddress(), 200);
      }
    } catch (SocketTimeoutException full) {
      // That was the aim.
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNameThatMovesToThePromotedReplicaIsFollowed(boolean borrowed) throws Exception {
    StoreServer master = servers.durable();
    StoreServer replica = servers.replicaOf(master);
    // The replica also answers on the master's port, at another address.
    send(replica, "CONFIG", "SET", "bind", "127.0.0.2", "port", "" + master.port());
    HostsFile.map("primary.test", "127.0.0.1");
    Locks locks =
        borrowed
            ? clients.borrow(Borrowed.server("primary.test", master.port()))
            : clients.connect("redis://primary.test:" + master.port());
    Lease lease = take(locks, "held");

    try (Jedis promoted = new Jedis("127.0.0.2", master.port(), 30_000)) {
      promoted.replicaofNoOne();
      HostsFile.map("primary.test", "127.0.0.2");
      take(locks, "next");
      lease.close();
      assertThat(promoted.keys("locksmith:lock:*")).containsExactly("locksmith:lock:next");
    }
  }
}
