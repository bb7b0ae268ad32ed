package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreException;
import java.util.List;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.providers.SentineledConnectionProvider;
import redis.clients.jedis.util.Pool;

/** Whichever server the sentinels call the master. Jedis follows their announcements. */
final class SentinelLink extends DirectLink {
  private final SentineledConnectionProvider master;

  private SentinelLink(SentineledConnectionProvider master) {
    this.master = master;
  }

  static Link open(
      String name,
      JedisClientConfig config,
      List<Address> sentinels,
      JedisClientConfig sentinelConfig)
      throws StoreException {
    try {
      return new SentinelLink(
          new SentineledConnectionProvider(
              name, config, unboundedPool(), forJedis(sentinels), sentinelConfig));
    } catch (JedisException withoutCause) {
      throw explain(name, sentinels, sentinelConfig, withoutCause);
    }
  }

  /** Jedis only logs why a sentinel was of no use, so each is asked again. */
  private static StoreException explain(
      String name, List<Address> sentinels, JedisClientConfig config, JedisException failure) {
    StoreException explained = Errors.describe("Redis Sentinel", failure);
    for (Address address : sentinels) {
      try (Link sentinel = new ServerLink(address, config)) {
        sentinel.send(bytes(name), Protocol.Command.SENTINEL, bytes("MASTER"), bytes(name));
      } catch (JedisException e) {
        explained = Errors.describe("Redis Sentinel at " + address, e);
        if (explained.isRefusal()) {
          break;
        }
      }
    }
    return explained;
  }

  @Override
  Connection borrow(byte[] key) {
    return master.getConnection();
  }

  @Override
  void startAfresh() {
    master.getConnectionMap().values().forEach(Pool::clear);
  }

  @Override
  void closeIdle() {
    master.close();
  }

  @Override
  public String toString() {
    return "Redis at " + master.getCurrentMaster();
  }
}
