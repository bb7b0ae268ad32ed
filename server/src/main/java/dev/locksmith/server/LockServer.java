package dev.locksmith.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.locksmith.server.config.PeerTls;
import dev.locksmith.server.config.PortConfig;
import dev.locksmith.server.config.ServerConfig;
import dev.locksmith.server.net.ClientPort;
import dev.locksmith.server.net.HealthPort;
import dev.locksmith.server.net.Loops;
import dev.locksmith.server.node.Observer;
import dev.locksmith.server.node.ServerNode;
import dev.locksmith.server.raft.DataFolder;
import dev.locksmith.server.raft.RaftHost;
import dev.locksmith.server.telemetry.Audit;
import dev.locksmith.support.Daemons;
import dev.locksmith.support.Reloadable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running lock server: a node, its log and its ports. Tests embed it through the test kit. */
public final class LockServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LockServer.class);

  private final Audit audit;
  private final ScheduledExecutorService reloader =
      Executors.newSingleThreadScheduledExecutor(task -> Daemons.create("reload", task));
  private final CompletableFuture<String> failure = new CompletableFuture<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final DataFolder folder;
  private final Loops loops;
  private final RaftHost host;
  private final ServerNode node;
  private final ClientPort clients;

  private LockServer(ServerConfig config, DataFolder folder, Observer observer, Audit audit) {
    this.audit = audit;
    this.folder = folder;
    loops = new Loops(config.clients().threads());
    host = new RaftHost(config.cluster(), folder, config.limits(), observer, failure::complete);
    node = host.node();
    clients = new ClientPort(config.clients(), node, observer, audit, host::administer, this::bug);
  }

  /** Listens at once. Clients that come before the log is ready wait for it. */
  public static LockServer start(ServerConfig config, Observer observer) throws StartException {
    return start(config, observer, new Audit());
  }

  public static LockServer start(ServerConfig config, Observer observer, Audit audit)
      throws StartException {
    LockServer server = new LockServer(config, DataFolder.open(config.dataDir()), observer, audit);
    try {
      List<String> addresses = server.clients.open(server.loops);
      if (config.httpPort().isPresent()) {
        HealthPort.open(
            server.loops,
            config.clients().bind(),
            config.httpPort().getAsInt(),
            Map.of(
                "/healthz", () -> true, "/readyz", server::isReady, "/leader", server::isLeading));
      }
      server.host.open();
      announce(config, addresses);
      server.host.start();
      server.watchFiles(config.cluster().tls());
      return server;
    } catch (StartException | RuntimeException e) {
      server.abort();
      throw e;
    }
  }

  private void watchFiles(@Nullable PeerTls peerTls) {
    Runnable look =
        () -> {
          try {
            audit.tick();
            clients.reloadIfSettled();
            if (peerTls != null) {
              peerTls.reloadIfSettled(audit);
            }
          } catch (RuntimeException | Error e) {
            // The executor would drop the task in silence, and withdrawn rights would stay.
            bug(e);
          }
        };
    var unused =
        reloader.scheduleWithFixedDelay(look, 0, Reloadable.LOOK_EVERY_MILLIS, MILLISECONDS);
  }

  private static void announce(ServerConfig config, List<String> addresses) {
    PortConfig port = config.clients();
    LOG.info(
        "Listening on {}{}; {}, admitting {}, I/O threads: {}, data in {}",
        String.join(" and ", addresses),
        port.bind().isEmpty()
            ? " (this host only: set LOCKSMITH_BIND=0.0.0.0 to serve others)"
            : "",
        port.tls() == null ? "no TLS" : port.requiresCertificate() ? "mutual TLS" : "TLS",
        whoIsAdmitted(port),
        port.threads(),
        config.dataDir());
  }

  private static String whoIsAdmitted(PortConfig port) {
    if (port.access() != null) {
      return "the access file's clients";
    }
    if (!port.secretHashes().current().isEmpty()) {
      return "clients with the secret";
    }
    return port.requiresCertificate() ? "clients with a certificate" : "every client";
  }

  /** Completes with a line for the operator if the server cannot go on, and must be aborted. */
  public CompletableFuture<String> failure() {
    return failure;
  }

  public boolean isLeading() {
    synchronized (node) {
      return node.isLeading();
    }
  }

  /** Says whether a client that connects here is served, or sent to a leader. */
  public boolean isReady() {
    return !closed.get() && (isLeading() || host.followsALeader());
  }

  public ServerNode.Load load() {
    synchronized (node) {
      return node.load();
    }
  }

  public Audit audit() {
    return audit;
  }

  public int connections() {
    return clients.connections();
  }

  /** Stops cleanly: classic clients' locks are freed, and another member takes over. */
  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      host.handOver();
      stop();
    }
  }

  /** Stops with no word to clients or peers, as in a crash. */
  public void abort() {
    if (!closed.getAndSet(true)) {
      stop();
    }
  }

  private void stop() {
    reloader.shutdown();
    loops.close();
    try (folder) {
      host.close();
    } catch (IOException e) {
      LOG.warn("The log did not close cleanly: {}", e.getMessage());
    }
  }

  private void bug(Throwable cause) {
    LOG.error("A request failed in a way that it never should", cause);
    failure.complete("an internal error: " + cause);
  }
}
