package dev.locksmith.client;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.Objects;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Owns the plain socket of a blocking client while it connects, and bounds its waits. */
final class Dial implements Closeable {
  private final int timeoutMillis;
  private @Nullable Socket socket;

  Dial(int timeoutMillis) {
    this.timeoutMillis = timeoutMillis;
  }

  void opened(Socket socket) {
    this.socket = socket;
    try {
      socket.setSoTimeout(timeoutMillis);
      // A classic client must find a vanished server before a successor frees its locks, in 10 s.
      socket.setKeepAlive(true);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 2);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 1);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 5);
    } catch (UnsupportedOperationException onWindows) {
      // The system's own keep-alive times apply.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hands the socket over, so that closing this leaves it open. */
  Socket keep() {
    Socket kept = Objects.requireNonNull(socket);
    socket = null;
    return kept;
  }

  @Override
  public void close() throws IOException {
    if (socket != null) {
      socket.close();
    }
  }
}
