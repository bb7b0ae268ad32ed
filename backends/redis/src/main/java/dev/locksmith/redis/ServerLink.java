package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisClientConfig;

/** One server. Jedis's own pool is left out, because it is slow to start. */
final class ServerLink extends DirectLink {
  private final Address address;
  private final JedisClientConfig config;
  private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

  ServerLink(Address address, JedisClientConfig config) {
    this.address = address;
    this.config = config;
  }

  @Override
  Connection borrow(byte[] key) {
    Connection connection = idle.poll();
    return connection != null ? connection : new Connection(forJedis(address), config);
  }

  @Override
  void giveBack(Connection connection) {
    if (connection.isBroken()) {
      cut(connection);
      return;
    }
    idle.push(connection);
    if (isClosed()) {
      startAfresh();
    }
  }

  @Override
  void startAfresh() {
    for (Connection connection = idle.poll(); connection != null; connection = idle.poll()) {
      cut(connection);
    }
  }

  @Override
  void closeIdle() {
    startAfresh();
  }

  @Override
  public String toString() {
    return "Redis at " + address;
  }
}
