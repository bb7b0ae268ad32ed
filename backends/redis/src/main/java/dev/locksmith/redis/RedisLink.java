package dev.locksmith.redis;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.commands.ProtocolCommand;

/**
 * The connections to one set of Redis data, on however many servers. It is thread-safe, throws
 * Jedis's exceptions, and its {@code toString} names it in messages.
 */
interface RedisLink extends AutoCloseable {
  /** Sends a command to the master that has the key, and returns the reply. */
  Object send(byte[] key, ProtocolCommand command, byte[]... arguments);

  /**
   * Sends the commands to the master that has the key, on one connection and in one round trip. An
   * error, and a Cluster's redirection too, stands among the replies as its exception.
   */
  List<Object> sendAll(byte[] key, List<CommandArguments> commands);

  /**
   * Sends a command to the master that has the key, and never blocks. It gives nothing if it could
   * not send the command now.
   *
   * @param replicas how many replicas to wait for in the same round trip, or 0
   */
  CompletableFuture<Optional<DirectReply>> sendDirectly(
      byte[] key, CommandArguments command, long replicas);

  /**
   * Runs the listener on a connection of its own, until it has no channel left or fails.
   *
   * @param connected is given an action that closes that connection, if the link can close it
   */
  void listen(BinaryJedisPubSub listener, byte[] channel, Consumer<Runnable> connected);

  /** Makes later commands look for the master anew, since it may have moved. */
  void startAfresh();

  /** Tells the link that the master hides its replicas, so that no step would show a failover. */
  default void expectNoSignOfFailover() {}

  /** Says whether a majority of the sentinels confirm the master, with no failover under way. */
  default boolean sentinelsVouch() {
    return false;
  }

  default boolean isCluster() {
    return false;
  }

  /** Says whether a command may have run twice, with only the second reply shown. */
  default boolean resends() {
    return false;
  }

  @Override
  void close();

  static CommandArguments command(ProtocolCommand command, byte[]... arguments) {
    return new CommandArguments(command).addObjects((Object[]) arguments);
  }
}
