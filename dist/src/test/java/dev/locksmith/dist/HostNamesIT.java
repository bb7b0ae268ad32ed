package dev.locksmith.dist;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.client.ClassicClient;
import dev.locksmith.testservers.Valve;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names that move, vanish or have several addresses, all in a hosts file and on loopback. */
@Execution(ExecutionMode.CONCURRENT)
class HostNamesIT {
  @AutoClose final Sandbox box = new Sandbox();
  private final String hostsFile = "-Djdk.net.hosts.file=" + box.dir.resolve("hosts");

  @ParameterizedTest
  @ValueSource(strings = {"locksmithctl run -b $1 job -- sh -c", "coolock -b $1 -f log"})
  void aJobRunsOnWhileItsStoresNameVanishesAndMoves(String wrapper) throws Exception {
    try (Member server = new Member(box, "sole").start()) {
      hosts("127.0.0.2 locks.test");
      Launched job;
      try (Valve oldAddress =
          new Valve("127.0.0.2", server.port(), server.port(), () -> false, () -> false)) {
        // Longer than the lease, so it ends well only if it is renewed at the new address.
        job = resolving(wrapper + " 'echo >started; sleep 11'", server);
        box.awaitLine("started");
        hosts("");
      }
      // So that the address has expired, and its absence has been looked up.
      Thread.sleep(1500);
      hosts("127.0.0.1 locks.test");
      job.exitsQuietly(0);
    }
  }

  @Test
  void membersFollowAPeerWhoseNameHasMoved() throws Exception {
    try (Members cluster = new Members(box, "a", "b", "c")) {
      String peers =
          cluster.all.stream()
              .map(member -> "%s=%1$s.test:%s".formatted(member.id, member.peerPort()))
              .collect(Collectors.joining(","));
      for (Member member : cluster.all) {
        member.withPeers(peers).set("LOCKSMITH_ADVERTISE", member.address());
        member.set("LOCKSMITH_JAVA_OPTS", hostsFile);
      }
      String names = "127.0.0.1 a.test\n127.0.0.1 b.test\n127.0.0.1 c.test";
      hosts(names);
      Member moved = cluster.start().allBut(cluster.leader()).get(0);
      moved.kill();
      hosts(names.replace("127.0.0.1 " + moved.id, "127.0.0.2 " + moved.id));
      moved.start();
      long started = System.nanoTime();
      cluster.awaitReady();
      // Far from both the 2 s that it should take and the 30 s of the usual caches.
      assertThat(Duration.ofNanos(System.nanoTime() - started)).isLessThan(Duration.ofSeconds(12));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSilentAddressIsPassedOver(boolean accepts) throws Exception {
    List<Socket> backlog = new ArrayList<>();
    try (Member server = new Member(box, "sole").start();
        ServerSocket silent =
            new ServerSocket(server.port(), accepts ? 50 : 1, InetAddress.getByName("127.0.0.2"))) {
      hosts("127.0.0.3 locks.test\n127.0.0.2 locks.test\n127.0.0.1 locks.test");
      if (!accepts) {
        fill(silent, backlog);
        assertThat(box.start(classicClient(server)).exitsQuietly(0)).isEqualTo("tag\n");
      }
      resolving("locksmithctl run -b $1 job -- true", server).exitsQuietly(0);
      assertThat(resolving("locksmithctl cluster status -b $1", server).exitsQuietly(0))
          .contains("leader");
    } finally {
      for (Socket socket : backlog) {
        socket.close();
      }
    }
  }

  /** Once a listener's backlog is full, the kernel answers no more attempts to connect. */
  private static void fill(ServerSocket listener, List<Socket> backlog) throws IOException {
    try {
      while (backlog.size() < 10) {
        Socket socket = new Socket();
        backlog.add(socket);
        socket.connect(
            new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort()), 500);
      }
      throw new AssertionError("the backlog never filled");
    } catch (SocketTimeoutException full) {
      // As wanted.
    }
  }

  private List<String> classicClient(Member server) {
    return List.of(
        System.getProperty("java.home") + "/bin/java",
        hostsFile,
        "-cp",
        Sandbox.HOME + "/lib/*:" + System.getProperty("java.class.path"),
        Classic.class.getName(),
        Integer.toString(server.port()));
  }

  /** Takes one lock with the classic client, and fails if it waited out the silent address. */
  static final class Classic {
    public static void main(String[] arguments) throws Exception {
      CountDownLatch acquired = new CountDownLatch(1);
      long start = System.nanoTime();
      try (ClassicClient client =
          ClassicClient.builder()
              .host("locks.test")
              .port(Integer.parseInt(arguments[0]))
              .onAcquired(tag -> acquired.countDown())
              .connect()) {
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));
        client.acquire("tag");
        acquired.await();
        System.out.println("tag");
      }
    }
  }

  private Launched resolving(String command, Member server) {
    String uri = "locksmith://locks.test:" + server.port();
    return box.sh("LOCKSMITH_JAVA_OPTS=$2 exec " + command, uri, hostsFile);
  }

  private void hosts(String lines) throws IOException {
    Files.move(box.write("hosts.new", lines + "\n"), box.dir.resolve("hosts"), ATOMIC_MOVE);
  }
}
