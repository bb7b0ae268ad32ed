package dev.locksmith.server.net;

import dev.locksmith.server.access.AccessList;
import dev.locksmith.server.access.Credentials;
import dev.locksmith.server.config.PortConfig;
import dev.locksmith.server.node.Rights;
import dev.locksmith.support.Reloadable;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who may connect, and who may evict or change the cluster. Refusals are worded for the client. */
final class Gate {
  /** Connections past a limit that are kept just long enough to be told why. */
  private static final int MOST_BEING_REFUSED = 256;

  private final PortConfig config;
  private final boolean certified;
  private final Map<InetAddress, Integer> openByHost = new HashMap<>();
  private int open;
  private int beingRefused;

  Gate(PortConfig config) {
    this.config = config;
    // No byte gets past the TLS handshake without a certificate, if one is required.
    certified = config.requiresCertificate();
  }

  /** Counts a new connection, and returns the limit that it passes, if any. */
  synchronized @Nullable String enter(InetAddress host) {
    String limit = null;
    if (open >= config.connections()) {
      limit = "the server takes at most " + config.connections() + " connections";
    } else if (openByHost.getOrDefault(host, 0) >= config.connectionsPerHost()) {
      limit = "one host may have at most " + config.connectionsPerHost() + " connections";
    }
    if (limit == null) {
      open++;
      openByHost.merge(host, 1, Integer::sum);
    } else {
      beingRefused++;
    }
    return limit;
  }

  synchronized void leave(InetAddress host, boolean refused) {
    if (refused) {
      beingRefused--;
    } else {
      open--;
      openByHost.computeIfPresent(host, (same, count) -> count == 1 ? null : count - 1);
    }
  }

  synchronized boolean isSwamped() {
    return beingRefused > MOST_BEING_REFUSED;
  }

  synchronized int open() {
    return open;
  }

  /** Returns the rights of a client that shows these credentials, or null to refuse it. */
  @Nullable Rights rightsOf(Credentials shown, boolean classic) {
    Reloadable<AccessList> access = config.access();
    if (access != null) {
      return access.current().rightsOf(shown);
    }
    // Comparing hashes takes no time that would tell anything about the secret.
    List<String> hashes = config.secretHashes().current();
    boolean knowsSecret = shown.secretHash() != null && hashes.contains(shown.secretHash());
    return hashes.isEmpty() || knowsSecret || (classic && certified) ? Rights.UNNAMED : null;
  }

  /** Says why {@link #rightsOf} refuses. */
  String objectionTo(Credentials shown, boolean classic) {
    if (shown.secretHash() != null) {
      return "the secret is wrong";
    }
    if (config.access() != null && shown.subject() != null) {
      return "the server's access file has no client with this certificate's subject";
    }
    if (classic) {
      return "where clients must say who they are, classic clients need a certificate";
    }
    return config.access() == null
        ? "the server needs its secret: add token-file=FILE to the URI"
        : "the server needs a client's secret or certificate: add token-file=FILE to the URI";
  }

  /**
   * Says whether an admitted client may evict and change the cluster, without an access file. Such
   * a client has already shown the secret, if one is set.
   */
  boolean mayAdminister(InetAddress host) {
    return host.isLoopbackAddress() || certified || !config.secretHashes().current().isEmpty();
  }
}
