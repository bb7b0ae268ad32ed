package dev.locksmith.testkit;

import dev.locksmith.spi.Address;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A TCP proxy between two loopback ports that delays, drops or cuts traffic on demand. Point a
 * client at {@link #address}. A fault lasts until {@link #restore}.
 */
public final class Relay implements Faults, AutoCloseable {
  private final ServerSocket listener;
  private final int targetPort;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong requests = new AtomicLong();
  private volatile Duration replyDelay = Duration.ZERO;
  private boolean droppingRequests;
  private boolean droppingReplies;
  private boolean refusing;
  private long replyBytes;
  private long cutAt = Long.MAX_VALUE;

  private Relay(ServerSocket listener, int targetPort) {
    this.listener = listener;
    this.targetPort = targetPort;
  }

  /** Starts a relay to a port on this host's loopback address. */
  public static Relay to(int targetPort) {
    try {
      Relay relay = new Relay(new ServerSocket(0, 0, InetAddress.getLoopbackAddress()), targetPort);
      Stage.daemon("relay", relay::acceptAll).start();
      return relay;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the port that clients connect to. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Returns the address that clients connect to, which prints as {@code 127.0.0.1:port}. */
  public Address address() {
    return new Address(listener.getInetAddress().getHostAddress(), port());
  }

  /** Holds back whatever the server sends for at least this long. */
  @Override
  public void delayReplies(Duration delay) {
    replyDelay = delay;
  }

  /** Lets requests through, and discards whatever the server sends. */
  @Override
  public synchronized void dropReplies() {
    droppingReplies = true;
  }

  /** Discards everything in both directions, so that neither side even sees the other hang up. */
  @Override
  public synchronized void swallow() {
    droppingRequests = true;
    droppingReplies = true;
  }

  /** Closes every connection, and each new one as it arrives. */
  @Override
  public synchronized void cut() {
    refusing = true;
    links.forEach(Link::close);
  }

  /**
   * Silently discards the traffic of every connection that exists now, as a NAT does once it has
   * forgotten them. New connections work.
   */
  @Override
  public synchronized void forget() {
    links.forEach(link -> link.forgotten = true);
  }

  /** Closes the connection on which the replies from now on come to more than so many bytes. */
  synchronized void cutOnceAfter(long bytes) {
    cutAt = replyBytes + bytes;
  }

  synchronized long replyBytes() {
    return replyBytes;
  }

  /** Returns how many times clients have sent something. Requests sent together count once. */
  @Override
  public long requests() {
    return requests.get();
  }

  /** Ends all faults. A connection that has lost bytes is closed, since TCP allows no gaps. */
  @Override
  public synchronized void restore() {
    links.stream().filter(link -> link.damaged || link.forgotten).forEach(Link::close);
    replyDelay = Duration.ZERO;
    droppingRequests = false;
    droppingReplies = false;
    refusing = false;
    cutAt = Long.MAX_VALUE;
  }

  @Override
  public void close() {
    cut();
    closeQuietly(listener);
  }

  private void acceptAll() {
    while (!listener.isClosed()) {
      try {
        admit(listener.accept());
      } catch (IOException closed) {
        // The loop's condition decides.
      }
    }
  }

  private synchronized void admit(Socket client) throws IOException {
    if (refusing) {
      client.close();
      return;
    }
    try {
      Link link = new Link(client, new Socket(InetAddress.getLoopbackAddress(), targetPort));
      links.add(link);
      Stage.daemon("relay", () -> link.pump(false)).start();
      Stage.daemon("relay", () -> link.pump(true)).start();
    } catch (IOException serverIsDown) {
      client.close();
    }
  }

  private synchronized boolean passes(Link link, boolean reply) {
    boolean dropped = link.forgotten || (reply ? droppingReplies : droppingRequests);
    link.damaged |= dropped;
    return !dropped;
  }

  private synchronized int bytesBeforeTheCut(int count) {
    int kept = (int) Math.min(count, cutAt - replyBytes);
    replyBytes += kept;
    if (kept < count) {
      cutAt = Long.MAX_VALUE;
    }
    return kept;
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      // It is unusable either way.
    }
  }

  private final class Link {
    private final Socket client;
    private final Socket server;
    private boolean damaged;
    private boolean forgotten;

    Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void pump(boolean replies) {
      Socket from = replies ? server : client;
      Socket to = replies ? client : server;
      byte[] buffer = new byte[32 * 1024];
      try {
        to.setTcpNoDelay(true);
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
          if (replies) {
            TimeUnit.NANOSECONDS.sleep(replyDelay.toNanos());
          } else {
            requests.incrementAndGet();
          }
          if (passes(this, replies)) {
            int kept = replies ? bytesBeforeTheCut(count) : count;
            to.getOutputStream().write(buffer, 0, kept);
            if (kept < count) {
              break;
            }
          }
        }
      } catch (IOException | InterruptedException e) {
        // A broken connection is passed on like a closed one.
      }
      if (passes(this, replies)) {
        close();
      }
    }

    void close() {
      links.remove(this);
      closeQuietly(client);
      closeQuietly(server);
    }
  }
}
