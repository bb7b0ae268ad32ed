package dev.locksmith.redis;

import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.commands.ProtocolCommand;

/**
 * The way to one set of Redis data, on however many servers. It is thread-safe, throws Jedis's
 * exceptions, and its {@code toString} names it in messages.
 */
interface Link extends AutoCloseable {
  /** Sends a command to the master that has the key, and returns the reply. */
  Object send(byte[] key, ProtocolCommand command, byte[]... arguments);

  /** Returns a connection that takes commands without blocking, if there is one now. */
  default @Nullable Pipeline pipeline() {
    return null;
  }

  /** Runs the listener on a connection of its own, until it has no channel left or fails. */
  void listen(BinaryJedisPubSub listener, byte[] channel);

  default boolean isCluster() {
    return false;
  }

  /** Says whether a command may have run twice, with only the second reply shown. */
  default boolean resends() {
    return false;
  }

  @Override
  void close();
}
