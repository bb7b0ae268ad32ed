package dev.locksmith.server.net;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.server.StartException;
import dev.locksmith.server.access.AccessList;
import dev.locksmith.server.config.PortConfig;
import dev.locksmith.server.config.PortTlsFiles;
import dev.locksmith.server.node.Observer;
import dev.locksmith.server.node.ServerNode;
import dev.locksmith.server.telemetry.Audit;
import dev.locksmith.support.Reloadable;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.EventExecutor;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The port on which clients of both protocols reach the node. */
public final class ClientPort extends ChannelInitializer<SocketChannel> {
  private static final Logger LOG = LoggerFactory.getLogger(ClientPort.class);

  final PortConfig config;
  final ServerNode node;
  final Observer observer;
  final Audit audit;
  final Gate gate;

  /** The connections that have been let in, and whose rights can change. */
  final Set<ClientHandler> admitted = ConcurrentHashMap.newKeySet();

  final Function<Request.Administer, CompletableFuture<List<Response>>> cluster;

  /**
   * Is given the exception of a bug. The table may be half changed then, so the server must not go
   * on.
   */
  final Consumer<Throwable> fatal;

  private final IdentityHashMap<EventExecutor, Flusher> flushers = new IdentityHashMap<>();
  private final @Nullable PortTls tls;

  public ClientPort(
      PortConfig config,
      ServerNode node,
      Observer observer,
      Audit audit,
      Function<Request.Administer, CompletableFuture<List<Response>>> cluster,
      Consumer<Throwable> fatal) {
    this.config = config;
    this.node = node;
    this.observer = observer;
    this.audit = audit;
    this.cluster = cluster;
    this.fatal = fatal;
    gate = new Gate(config);
    PortTlsFiles files = config.tls();
    tls = files == null ? null : new PortTls(files, config.requiresCertificate(), audit);
  }

  /** Returns the addresses that it listens on. */
  public List<String> open(Loops loops) throws StartException {
    warnOfUnusedCertificates();
    loops.group.forEach(loop -> flushers.put(loop, new Flusher(node, loop)));
    return loops.listen(config.bind(), config.port(), "LOCKSMITH_PORT", this);
  }

  public int connections() {
    return gate.open();
  }

  /** Takes up the changes to its files. It reads them, so no event loop may call it. */
  public void reloadIfSettled() {
    if (tls != null) {
      tls.reloadIfSettled();
    }
    config.secretHashes().reloadIfSettled(audit);
    Reloadable<AccessList> access = config.access();
    if (access != null && access.reloadIfSettled(audit)) {
      warnOfUnusedCertificates();
      List<ClientHandler> known;
      // A client that was judged by the old file has been added by the time the monitor is free.
      synchronized (node) {
        known = List.copyOf(admitted);
      }
      known.forEach(client -> client.accessChanged(access.current()));
    }
  }

  private void warnOfUnusedCertificates() {
    Reloadable<AccessList> access = config.access();
    PortTlsFiles files = config.tls();
    if (access != null
        && access.current().namesCertificates()
        && (files == null || files.ca() == null)) {
      LOG.warn(
          "The access file names certificates, but no client is asked for one: set LOCKSMITH_TLS"
              + " and LOCKSMITH_TLS_CLIENT_CA_CERT_PATH");
    }
  }

  @Override
  protected void initChannel(SocketChannel channel) {
    if (tls != null) {
      SslHandler handler = new SslHandler(tls.newEngine());
      handler.setHandshakeTimeoutMillis(config.handshake().toMillis());
      channel.pipeline().addLast(new PlainHelloFilter(), handler);
    }
    Flusher flusher = Objects.requireNonNull(flushers.get(channel.eventLoop()));
    channel.pipeline().addLast(new ClientHandler(this, channel, flusher));
  }
}
