package dev.locksmith.testservers;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Forwards a port of one loopback address to a port of 127.0.0.1. While a direction is shut, its
 * bytes wait, as TCP's do in a partition.
 */
public final class Valve implements AutoCloseable {
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

  /** Listens at the address and port, and asks before each piece whether its direction is shut. */
  public Valve(
      String address, int port, int targetPort, BooleanSupplier forthShut, BooleanSupplier backShut)
      throws IOException {
    listener = new ServerSocket(port, 100, InetAddress.getByName(address));
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            try {
              Socket near = listener.accept();
              inBackground(() -> join(near, targetPort, forthShut, backShut));
            } catch (IOException closed) {
              return;
            }
          }
        });
  }

  private void join(Socket near, int port, BooleanSupplier forthShut, BooleanSupplier backShut) {
    sockets.add(near);
    try (near;
        Socket far = new Socket(InetAddress.getLoopbackAddress(), port)) {
      near.setTcpNoDelay(true);
      far.setTcpNoDelay(true);
      inBackground(() -> pump(far, near, backShut));
      pump(near, far, forthShut);
    } catch (IOException refused) {
      // The near side sees it as a connection that closes.
    } finally {
      sockets.remove(near);
    }
  }

  private void pump(Socket from, Socket to, BooleanSupplier shut) {
    byte[] bytes = new byte[16 << 10];
    try (to) {
      InputStream in = from.getInputStream();
      for (int count = 0; count >= 0; ) {
        to.getOutputStream().write(bytes, 0, count);
        count = in.read(bytes);
        while (shut.getAsBoolean() && !listener.isClosed()) {
          Thread.sleep(10);
        }
      }
    } catch (IOException | InterruptedException ended) {
      // Closing the other socket passes that on.
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "valve");
    thread.setDaemon(true);
    thread.start();
  }

  /** Closes the connections that there are now. */
  public void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    hangUp();
  }
}
