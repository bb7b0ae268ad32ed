package dev.locksmith.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ConnectionPool;
import dev.locksmith.support.Sockets;
import dev.locksmith.support.StoreFailures;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/** Our own session with an ensemble, replaced when it has expired. */
final class ZooKeeperSession implements Handles {
  private static final int STEP_MILLIS = (int) StoreSettings.STEP_TIMEOUT.toMillis();
  private static final int DIAGNOSIS_MILLIS = 2000;

  private final ZooKeeperUri uri;
  private final Duration timeout;
  private final CountDownLatch firstVerdict = new CountDownLatch(1);
  private final Object probing = new Object();
  private volatile long trustedUntil = System.nanoTime();
  private @Nullable ZooKeeper handle;
  private boolean closed;

  ZooKeeperSession(ZooKeeperUri uri, Duration timeout) {
    this.uri = uri;
    this.timeout = timeout;
  }

  /**
   * Probes a connection that has been idle, since the client would take two thirds of the session's
   * timeout to notice a dead one.
   */
  @Override
  public ZooKeeper current() throws IOException, InterruptedException {
    ZooKeeper zk = liveHandle();
    synchronized (probing) {
      if (System.nanoTime() - trustedUntil > 0 && zk.getState().isConnected()) {
        if (!answers(zk)) {
          zk.updateServerList(addresses());
          // The client's thread sees that its socket is closed only when it has a request to send.
          answers(zk);
        }
        answered();
      }
    }
    return zk;
  }

  @Override
  public void answered() {
    trustedUntil = System.nanoTime() + ConnectionPool.TRUSTED_FOR.toNanos();
  }

  /** Says whether a read came to any end in time. One that failed has reset the connection. */
  private static boolean answers(ZooKeeper zk) throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    zk.exists("/", false, (code, path, context, stat) -> done.countDown(), null);
    return done.await(ConnectionPool.PROBE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
  }

  private synchronized ZooKeeper liveHandle() throws IOException {
    if (closed) {
      throw new IOException("the connection is closed");
    }
    if (handle == null || !handle.getState().isAlive()) {
      handle = connect();
    }
    return handle;
  }

  void awaitFirst() throws StoreException {
    try {
      ZooKeeper first = liveHandle();
      if (!firstVerdict.await(STEP_MILLIS, TimeUnit.MILLISECONDS)
          || !first.getState().isConnected()) {
        diagnose(uri.servers.get(0));
        throw StoreException.outage(
            "ZooKeeper at %s gave no session: it has no quorum, has too many connections from this"
                    .formatted(addresses())
                + " host, or wants other TLS settings",
            null);
      }
    } catch (IOException e) {
      throw new StoreFailures("ZooKeeper at " + addresses(), "ca").unreachable(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.outage("interrupted while connecting to ZooKeeper", e);
    }
  }

  @Override
  public void close() {
    ZooKeeper last;
    synchronized (this) {
      closed = true;
      last = handle;
    }
    try {
      if (last != null) {
        last.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private ZooKeeper connect() throws IOException {
    ZKClientConfig config = uri.tls == null ? new ZKClientConfig() : TlsHandover.configFor(uri.tls);
    config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, String.valueOf(STEP_MILLIS));
    ZooKeeper created =
        new ZooKeeper(
            addresses(),
            (int) timeout.toMillis(),
            event -> {
              if (event.getState() != KeeperState.Disconnected) {
                answered();
                firstVerdict.countDown();
              }
            },
            false,
            new Hosts(uri.servers),
            config);
    if (uri.digest != null) {
      created.addAuthInfo("digest", uri.digest.getBytes(UTF_8));
    }
    return created;
  }

  /** The client only logs why it cannot connect, so this connects too, to learn the reason. */
  private void diagnose(Address server) throws IOException {
    SSLContext tls = uri.tls;
    try (Socket socket = Sockets.connect(server, ZooKeeperSession::limitDiagnosis)) {
      if (tls != null) {
        Sockets.secure(socket, server, tls.getSocketFactory());
      }
    }
  }

  private static void limitDiagnosis(Socket socket) {
    try {
      socket.setSoTimeout(DIAGNOSIS_MILLIS);
    } catch (SocketException closed) {
      // Connecting then fails too, and says why.
    }
  }

  private String addresses() {
    return uri.servers.stream().map(Address::toString).collect(joining(","));
  }
}
