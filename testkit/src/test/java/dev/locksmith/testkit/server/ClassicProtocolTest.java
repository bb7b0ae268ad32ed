package dev.locksmith.testkit.server;

import static dev.locksmith.testkit.server.RawClient.acquire;
import static dev.locksmith.testkit.server.RawClient.release;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.client.ClassicClient;
import dev.locksmith.testkit.EmbeddedServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "mutual TLS: {0}")
@ValueSource(booleans = {false, true})
class ClassicProtocolTest {
  private static Pki pki;

  @Parameter boolean mutualTls;

  private final List<AutoCloseable> open = new ArrayList<>();
  private EmbeddedServer server;
  private Locks locks;

  @BeforeAll
  static void issueCertificates(@TempDir Path dir) {
    pki = new Pki(dir);
  }

  @BeforeEach
  void start() {
    server = EmbeddedServer.start(mutualTls ? pki.mutualTls() : Map.of());
    locks = Locks.connect(server.uri() + (mutualTls ? pki.clientOptions() : ""));
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable each : open) {
      each.close();
    }
    locks.close();
    server.close();
  }

  private RawClient connect() throws IOException {
    RawClient client =
        mutualTls
            ? new RawClient(pki.clientContext().getSocketFactory(), server.port())
            : new RawClient(server.port());
    open.add(client);
    return client;
  }

  private void awaitWaiters(int count) {
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> locks.list().get(0).waiters().orElseThrow() == count);
  }

  @Test
  void framesMayComeAByteAtATime() throws Exception {
    RawClient client = connect();
    String longest = "é".repeat(127);
    for (byte[] frame : List.of(acquire(longest), release(longest), acquire(longest))) {
      for (byte each : frame) {
        client.write(new byte[] {each});
      }
    }
    client.expectAcquired(longest).expectAcquired(longest).expectSilence();
  }

  @Test
  void hundredsMayComeInOneWrite() throws Exception {
    byte[][] frames =
        IntStream.range(0, 1800)
            .mapToObj(i -> i % 3 == 1 ? release("t" + i / 3) : acquire("t" + i / 3))
            .toArray(byte[][]::new);
    RawClient client = connect().write(frames);
    for (int i = 0; i < 600; i++) {
      client.expectAcquired("t" + i).expectAcquired("t" + i);
    }
    assertThat(locks.list()).hasSize(600);
  }

  @Test
  void waitersAreServedInOrderAndOneThatLeavesLosesItsPlace() throws Exception {
    RawClient holder = connect().take("t");
    List<RawClient> waiters = new ArrayList<>();
    for (int i = 1; i <= 3; i++) {
      waiters.add(connect().write(acquire("t")));
      awaitWaiters(i);
    }
    waiters.get(0).close();
    awaitWaiters(2);

    holder.write(release("t"));
    waiters.get(1).expectAcquired("t");
    waiters.get(2).expectSilence();
    holder.expectSilence();
  }

  @Test
  void disconnectingFreesAllItsLocks() throws Exception {
    RawClient holder = connect().take("a").take("b");
    RawClient waiter = connect().write(acquire("a"));
    waiter.expectSilence();
    holder.close();
    waiter.expectAcquired("a").take("b");
  }

  @Test
  void acquiringWhatItHoldsDisconnectsItAndFreesTheLock() throws Exception {
    connect().take("t").write(acquire("t")).expectClosed();
    connect().take("t");
  }

  @Test
  void releasingWhatNobodyHoldsDisconnectsIt() throws Exception {
    connect().take("other").write(release("t"), acquire("later")).expectClosed();
    assertThat(locks.list()).isEmpty();
  }

  @Test
  void releasingAnothersLockDisconnectsItAndLeavesTheHolder() throws Exception {
    RawClient holder = connect().take("t");
    connect().write(release("t")).expectClosed();
    assertThat(locks.lock("t").tryAcquire()).isEmpty();
    holder.write(release("t")).take("t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"020161", "0000", "00ff", "0001ff", "474554202f"})
  void aBadFrameCostsOnlyItsSendersConnection(String hex) throws Exception {
    RawClient bystander = connect().take("kept");
    connect().write(HexFormat.of().parseHex(hex)).expectClosed();
    connect().take("own").write(HexFormat.of().parseHex(hex)).expectClosed();
    bystander.take("own");
    assertThat(locks.list()).hasSize(2);
  }

  @Test
  void bothProtocolsShareOneTable() throws Exception {
    Lease lease = locks.lock("t").acquire();
    RawClient classic = connect().write(acquire("t"));
    classic.expectSilence();
    lease.close();
    classic.expectAcquired("t");
    assertThat(locks.lock("t").tryAcquire()).isEmpty();
    assertThat(locks.list().get(0).owner()).isEqualTo("127.0.0.1:" + classic.socket.getLocalPort());
  }

  @Test
  void theCallbackClientHearsOfGrantsAndOfItsDisconnection() throws Exception {
    BlockingQueue<String> events = new LinkedBlockingQueue<>();
    ClassicClient.Builder builder =
        ClassicClient.builder()
            .port(server.port())
            .onAcquired(events::add)
            .onDisconnected(() -> events.add("disconnected"));
    try (ClassicClient client =
        (mutualTls ? builder.tls(pki.clientContext()) : builder).connect()) {
      client.acquire("t");
      assertThat(events.poll(60, TimeUnit.SECONDS)).isEqualTo("t");
      client.release("t");
      locks.lock("t").acquire().close();
      client.release("t");
      assertThat(events.poll(60, TimeUnit.SECONDS)).isEqualTo("disconnected");
    }
  }
}
