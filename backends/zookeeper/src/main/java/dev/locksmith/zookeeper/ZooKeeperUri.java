package dev.locksmith.zookeeper;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Sockets;
import dev.locksmith.support.TlsFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.ZooDefs;
import org.jspecify.annotations.Nullable;

/** What a URI says: the servers, how to reach them, and where the locks lie. */
final class ZooKeeperUri {
  private static final int DEFAULT_PORT = 2181;

  /** The URI's options, which are those of tooz. The last five change nothing here. */
  private static final Set<String> OPTIONS =
      Set.of(
          "hosts",
          "namespace",
          "use_ssl",
          "verify_certs",
          "ca",
          "certfile",
          "keyfile",
          "timeout",
          "randomize_hosts",
          "connection_retry",
          "command_retry",
          "handler");

  final List<Address> servers = new ArrayList<>();
  final @Nullable SSLContext tls;

  /** The login as {@code user:password}, or null for none. */
  final @Nullable String digest;

  private final String root;

  private ZooKeeperUri(StoreUri uri) {
    uri.allowOnly(OPTIONS);
    if (uri.hasAuthority() || uri.options("hosts").isEmpty()) {
      servers.addAll(uri.addresses(DEFAULT_PORT));
    }
    for (String hosts : uri.options("hosts")) {
      Stream.of(hosts.split(",", -1))
          .forEach(host -> servers.add(Address.parse(host.strip(), DEFAULT_PORT)));
    }
    if (uri.user().isPresent() != uri.password().isPresent()) {
      throw new IllegalArgumentException("ZooKeeper needs both a user and a password, or neither");
    }
    digest = uri.user().map(user -> user + ":" + uri.password().orElse("")).orElse(null);
    root = uri.path().replaceFirst("/$", "") + "/" + uri.option("namespace").orElse("locksmith");
    tls = tls(uri);
    if (tls != null) {
      servers.forEach(Sockets::requireVerifiable);
    }
  }

  static ZooKeeperUri of(StoreUri uri) {
    return new ZooKeeperUri(uri);
  }

  Store open(StoreSettings settings) throws StoreException {
    ZooKeeperSession session = new ZooKeeperSession(this, settings.ttl());
    Tree tree =
        new Tree(
            session,
            root,
            digest == null ? ZooDefs.Ids.OPEN_ACL_UNSAFE : ZooDefs.Ids.CREATOR_ALL_ACL);
    try {
      session.awaitFirst();
      return ZooKeeperStore.open(tree, settings);
    } catch (StoreException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private static @Nullable SSLContext tls(StoreUri uri) {
    TlsFiles files = TlsFiles.of(uri, "ca", "certfile", "keyfile");
    if (!uri.flag("use_ssl", files.isGiven())) {
      files.requireNone("remove use_ssl=false");
      return null;
    }
    if (!uri.flag("verify_certs", true)) {
      throw new IllegalArgumentException(
          "certificates are always verified: replace verify_certs=false with ca=FILE");
    }
    return files.context();
  }
}
