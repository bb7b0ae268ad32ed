package dev.locksmith.redis;

import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.List;
import javax.net.ssl.SSLSocketFactory;
import redis.clients.jedis.UnifiedJedis;

/**
 * Locks on the Jedis clients that an application already has. They exclude those of a URI for the
 * same servers and database, with no {@code namespace}.
 *
 * <p>A client needs a socket timeout, and a pool with a connection to spare: one is kept for
 * wake-ups from the first wait on. Closing the locks leaves the client open. A server that evicts
 * keys is refused.
 */
public final class RedisLocks {
  private RedisLocks() {}

  /** Starts a connection through a client for one server, for Sentinel or for Cluster. */
  public static Locks.Builder builder(UnifiedJedis client) {
    return Locks.builder(settings -> open(client, settings));
  }

  static BlockingStore open(UnifiedJedis client, StoreSettings settings) throws StoreException {
    RedisLink link = new BorrowedLink(client, "Redis");
    Keys keys = link.isCluster() ? Keys.cluster(Keys.NAMESPACE) : Keys.plain(Keys.NAMESPACE);
    return RedisStore.open(link, keys, settings.forForgetfulStore(), false);
  }

  /**
   * Starts a connection to a URI that asks for TLS, with the application's own keys and trust. Give
   * {@code max-ttl} to the builder.
   */
  public static Locks.Builder builder(String uri, SSLSocketFactory sockets) {
    StoreUri parsed = StoreUri.parse(uri);
    return Locks.builder(settings -> RedisUri.open(parsed, settings, sockets));
  }

  /** Starts a Redlock connection through one client for each of its independent servers. */
  public static Locks.Builder redlock(List<? extends UnifiedJedis> clients) {
    List<UnifiedJedis> copy = List.copyOf(clients);
    if (copy.isEmpty()) {
      throw new IllegalArgumentException("Redlock needs at least one node");
    }
    return Locks.builder(
        settings -> {
          RedisLink[] links = new RedisLink[copy.size()];
          for (int i = 0; i < links.length; i++) {
            links[i] = new BorrowedLink(copy.get(i), "Redis node " + (i + 1));
          }
          return RedlockStore.open(List.of(links), settings.forForgetfulStore(), false);
        });
  }
}
