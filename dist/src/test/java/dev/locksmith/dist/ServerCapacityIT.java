package dev.locksmith.dist;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Locks;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ServerCapacityIT {
  @AutoClose final Sandbox box = new Sandbox();
  @AutoClose final Member server = new Member(box, "sole");

  private final List<Socket> sockets = new ArrayList<>();

  @AfterEach
  void disconnect() throws Exception {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  /** Returns whether the server granted them all, rather than refuse. */
  private boolean connectAndTake(int locks) throws Exception {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    socket.setSoTimeout((int) Sandbox.PATIENCE.toMillis());
    sockets.add(socket);
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    for (int i = 0; i < locks; i++) {
      byte[] name = ("tenant/" + sockets.size() + "/invoice/" + i).getBytes(US_ASCII);
      frames.write(0);
      frames.write(name.length);
      frames.write(name);
    }
    frames.writeTo(socket.getOutputStream());
    try {
      // "Acquired" has the same bytes as "acquire".
      return Arrays.equals(socket.getInputStream().readNBytes(frames.size()), frames.toByteArray());
    } catch (SocketException reset) {
      return false;
    }
  }

  @Test
  void tenThousandConnectionsHoldAMillionLocksInHalfAGigabyte() throws Exception {
    server.set("JAVA_OPTS", "-Xmx512m").start();
    for (int i = 0; i < 10_000; i++) {
      assertThat(connectAndTake(100)).isTrue();
    }
    try (Locks locks = Locks.connect(server.uri())) {
      assertThat(locks.lock("tenant/1/invoice/0").tryAcquire()).isEmpty();
      assertThat(locks.list()).hasSize(1_000_000);
    }
    assertThat(server.process().isRunning()).isTrue();
  }

  @Test
  void aFullHeapRefusesLocksAndKeepsThoseThatItHas() throws Exception {
    server.set("JAVA_OPTS", "-Xmx96m").start();
    while (connectAndTake(1_000)) {
      assertThat(sockets).hasSizeLessThan(1_000);
    }
    try (Locks locks = Locks.connect(server.uri())) {
      assertThat(locks.lock("tenant/1/invoice/0").tryAcquire()).isEmpty();
    }
    assertThat(sockets).hasSizeGreaterThan(100);
  }
}
