package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RelayTest {
  @AutoClose ServerSocket listener;
  @AutoClose Relay relay;
  @AutoClose Socket client;
  @AutoClose Socket server;

  @BeforeEach
  void connect() throws IOException {
    listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    relay = Relay.to(listener.getLocalPort());
    client = newClient();
    server = listener.accept();
    assertThat(send(client, server)).isEqualTo(7);
  }

  @Test
  void delaysReplies() throws IOException {
    relay.delayReplies(Duration.ofMillis(200));
    long start = System.nanoTime();
    assertThat(send(server, client)).isEqualTo(7);
    assertThat(Stage.since(start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
  }

  @Test
  void dropsRepliesButNotRequests() throws IOException {
    relay.dropReplies();
    assertThat(send(client, server)).isEqualTo(7);
    server.getOutputStream().write(7);
    assertSilent(client);
  }

  @Test
  void hidesAHangUpUntilRestored() throws IOException {
    relay.swallow();
    client.getOutputStream().write(7);
    client.close();
    assertSilent(server);
    relay.restore();
    server.setSoTimeout(30_000);
    assertThat(server.getInputStream().readAllBytes()).hasSizeLessThan(2);
  }

  @Test
  void cutsOldAndNewConnectionsUntilRestored() throws IOException {
    relay.cut();
    assertThat(client.getInputStream().read()).isEqualTo(-1);
    try (Socket refused = newClient()) {
      assertThat(refused.getInputStream().read()).isEqualTo(-1);
    }
    relay.restore();
    try (Socket again = newClient();
        Socket accepted = listener.accept()) {
      assertThat(send(again, accepted)).isEqualTo(7);
    }
  }

  private Socket newClient() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), relay.port());
  }

  private static int send(Socket from, Socket to) throws IOException {
    from.getOutputStream().write(7);
    return to.getInputStream().read();
  }

  private static void assertSilent(Socket socket) throws IOException {
    socket.setSoTimeout(300);
    assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
  }
}
