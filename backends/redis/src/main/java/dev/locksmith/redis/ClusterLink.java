package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreException;
import java.util.List;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisMovedDataException;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.util.JedisClusterCRC16;
import redis.clients.jedis.util.Pool;

/**
 * A Cluster, by Jedis's map of its slots. Jedis's cluster client is left out, because it resends
 * commands that may have run.
 */
final class ClusterLink extends DirectLink {
  private final ClusterConnectionProvider cluster;
  private final String label;

  private ClusterLink(ClusterConnectionProvider cluster, String label) {
    this.cluster = cluster;
    this.label = label;
  }

  static Link open(List<Address> seeds, JedisClientConfig config) throws StoreException {
    String label = "Redis Cluster at " + seeds.get(0);
    try {
      return new ClusterLink(
          new ClusterConnectionProvider(forJedis(seeds), config, unboundedPool()), label);
    } catch (JedisException e) {
      throw Errors.describe(label, e);
    }
  }

  @Override
  public Object send(byte[] key, ProtocolCommand command, byte[]... arguments) {
    try {
      return super.send(key, command, arguments);
    } catch (JedisMovedDataException moved) {
      cluster.renewSlotCache();
      return use(
          cluster.getConnection(moved.getTargetNode()),
          connection -> ask(connection, command, arguments));
    } catch (JedisAskDataException moving) {
      return use(
          cluster.getConnection(moving.getTargetNode()),
          connection -> {
            ask(connection, Protocol.Command.ASKING);
            return ask(connection, command, arguments);
          });
    }
  }

  @Override
  Connection borrow(byte[] key) {
    return cluster.getConnectionFromSlot(JedisClusterCRC16.getSlot(key));
  }

  @Override
  void startAfresh() {
    cluster.getNodes().values().forEach(Pool::clear);
    cluster.renewSlotCache();
  }

  @Override
  void closeIdle() {
    cluster.close();
  }

  @Override
  public boolean isCluster() {
    return true;
  }

  @Override
  public String toString() {
    return label;
  }
}
