package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** A link over connections of our own, each used by one step at a time. It resends nothing. */
abstract class DirectLink implements Link {
  private final Set<Connection> inUse = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  abstract Connection borrow(byte[] key);

  /** Must not keep a connection that is broken. */
  void giveBack(Connection connection) {
    connection.close();
  }

  /** Drops what was learnt and opened earlier, which a restart or failover has made useless. */
  abstract void startAfresh();

  /** Closes for good whatever no step is using. */
  abstract void closeIdle();

  @Override
  public Object send(byte[] key, ProtocolCommand command, byte[]... arguments) {
    try {
      return use(borrow(key), connection -> ask(connection, command, arguments));
    } catch (JedisException e) {
      if (!closed && (!(e instanceof JedisDataException) || Errors.isFromReplica(e))) {
        startAfresh();
      }
      throw e;
    }
  }

  @Override
  public final void listen(BinaryJedisPubSub listener, byte[] channel) {
    use(
        borrow(channel),
        connection -> {
          try {
            listener.proceed(connection, channel);
            return true;
          } finally {
            connection.setBroken();
          }
        });
  }

  final Object use(Connection connection, Function<Connection, Object> work) {
    inUse.add(connection);
    try {
      if (closed) {
        throw new JedisConnectionException("the connection was closed");
      }
      return work.apply(connection);
    } catch (JedisDataException e) {
      if (Errors.isFromReplica(e)) {
        connection.setBroken();
      }
      throw e;
    } finally {
      inUse.remove(connection);
      giveBack(connection);
    }
  }

  final boolean isClosed() {
    return closed;
  }

  @Override
  public final void close() {
    closed = true;
    inUse.forEach(DirectLink::cut);
    closeIdle();
  }

  static Object ask(Connection connection, ProtocolCommand command, byte[]... arguments) {
    connection.sendCommand(command, arguments);
    return connection.getOne();
  }

  static void cut(Connection connection) {
    try {
      connection.forceDisconnect();
    } catch (IOException e) {
      // It is of no more use either way.
    }
  }

  static HostAndPort forJedis(Address address) {
    return new HostAndPort(address.host(), address.port());
  }

  static Set<HostAndPort> forJedis(Collection<Address> addresses) {
    Set<HostAndPort> converted = new LinkedHashSet<>();
    addresses.forEach(address -> converted.add(forJedis(address)));
    return converted;
  }

  /** The engine's threads bound the number of connections, so no step waits for one. */
  static GenericObjectPoolConfig<Connection> unboundedPool() {
    GenericObjectPoolConfig<Connection> pool = new GenericObjectPoolConfig<>();
    pool.setMaxTotal(-1);
    pool.setMaxIdle(-1);
    pool.setJmxEnabled(false);
    return pool;
  }
}
