package dev.locksmith.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.protocol.ClientMessage;
import dev.locksmith.protocol.ServerMessage;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** A request and the only reply that counts as success, both encoded ahead of time. */
final class Exchange {
  final byte[] request;
  final byte[] reply;

  private Exchange(byte[] request, byte[] reply) {
    this.request = request;
    this.reply = reply;
  }

  static Exchange classicAcquire(String name) {
    return new Exchange(
        new ServerMessage(ServerMessage.Type.ACQUIRE, name).encode(),
        new ClientMessage(name).encode());
  }

  static Exchange classicRelease(String name) {
    return new Exchange(new ServerMessage(ServerMessage.Type.RELEASE, name).encode(), new byte[0]);
  }

  static Exchange redisSet(String name) {
    return redis("+OK", "SET", name, "1", "NX", "PX", "60000");
  }

  static Exchange redisDelete(String name) {
    return redis(":1", "DEL", name);
  }

  private static Exchange redis(String reply, String... words) {
    StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      request.append('$').append(word.length()).append("\r\n").append(word).append("\r\n");
    }
    return new Exchange(request.toString().getBytes(UTF_8), (reply + "\r\n").getBytes(UTF_8));
  }

  /** Returns both as one round trip. */
  Exchange then(Exchange next) {
    return new Exchange(joined(request, next.request), joined(reply, next.reply));
  }

  private static byte[] joined(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }

  void perform(Socket socket) throws IOException {
    socket.getOutputStream().write(request);
    check(ByteBuffer.wrap(socket.getInputStream().readNBytes(reply.length)));
  }

  void check(ByteBuffer received) throws IOException {
    if (!received.equals(ByteBuffer.wrap(reply))) {
      throw new IOException("the server answered " + UTF_8.decode(received));
    }
  }
}
