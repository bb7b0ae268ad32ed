package dev.locksmith.memcached;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** Talks to a server behind the backend's back. */
final class Admin {
  private Admin() {}

  static String send(StoreServer server, String command) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.getOutputStream().write((command + "\r\nquit\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  static void set(StoreServer server, String key, String value) throws IOException {
    send(server, "set " + key + " 0 0 " + value.length() + "\r\n" + value);
  }
}
