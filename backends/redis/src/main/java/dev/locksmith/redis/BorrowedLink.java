package dev.locksmith.redis;

import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.commands.ProtocolCommand;

/** An application's own client. */
// Applications still have JedisCluster, and no newer call sends a keyless command to a key's
// master.
@SuppressWarnings("deprecation")
final class BorrowedLink implements Link {
  private final UnifiedJedis client;
  private final String label;

  BorrowedLink(UnifiedJedis client, String label) {
    this.client = client;
    this.label = label;
  }

  @Override
  public Object send(byte[] key, ProtocolCommand command, byte[]... arguments) {
    return client.sendCommand(key, command, arguments);
  }

  @Override
  public void listen(BinaryJedisPubSub listener, byte[] channel) {
    client.subscribe(listener, channel);
  }

  @Override
  public boolean isCluster() {
    return client instanceof RedisClusterClient || client instanceof JedisCluster;
  }

  @Override
  public boolean resends() {
    return isCluster();
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return label;
  }
}
