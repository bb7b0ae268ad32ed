package dev.locksmith.redis;

import dev.locksmith.support.Daemons;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Response;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;
import redis.clients.jedis.util.Pool;

/**
 * An application's own client. Some of its methods are found by name, since the classes that have
 * them, and the types that they return, differ between the releases of Jedis.
 */
final class BorrowedLink implements RedisLink {
  /** The application needs its pool too, and steps can fail many times a second. */
  private static final long BETWEEN_CLEARINGS = TimeUnit.SECONDS.toNanos(1);

  private final UnifiedJedis client;
  private final String label;
  private final @Nullable Method pipelined;
  private final @Nullable Method connectionFromSlot;
  private final CommandBatches batches = new CommandBatches(this::sendOnOwnThread);

  /** Jedis blocks, so one thread sends the batches. */
  private final ExecutorService sender = Daemons.oneOnDemand("redis-batches");

  private volatile long clearedAt = System.nanoTime() - BETWEEN_CLEARINGS;

  BorrowedLink(UnifiedJedis client, String label) {
    this.client = client;
    this.label = label;
    pipelined = method("pipelined");
    connectionFromSlot = method("getConnectionFromSlot", int.class);
  }

  // This call is deprecated, but no newer one sends a keyless command to a key's master.
  @SuppressWarnings("deprecation")
  @Override
  public Object send(byte[] key, ProtocolCommand command, byte[]... arguments) {
    return clearingOnFailure(() -> client.sendCommand(key, command, arguments));
  }

  private <T> T clearingOnFailure(Supplier<T> call) {
    try {
      return call.get();
    } catch (JedisException e) {
      // The pool's other connections are most likely broken too, or lead to the same replica.
      if (e instanceof JedisConnectionException || RedisFailures.isFromReplica(e)) {
        startAfresh();
      }
      throw e;
    }
  }

  @Override
  public List<Object> sendAll(byte[] key, List<CommandArguments> commands) {
    if (isCluster()) {
      try (Connection connection =
          (Connection) call(connectionFromSlot, JedisClusterCRC16.getSlot(key))) {
        commands.forEach(connection::sendCommand);
        return connection.getMany(commands.size());
      }
    }
    return sendPipelined(commands);
  }

  /** A Cluster's keys have different masters, so its commands cannot share a batch. */
  @Override
  public CompletableFuture<Optional<DirectReply>> sendDirectly(
      byte[] key, CommandArguments command, long replicas) {
    return isCluster() ? DirectReply.unsent() : batches.send(command, replicas);
  }

  private CompletableFuture<Optional<List<Object>>> sendOnOwnThread(
      List<CommandArguments> commands) {
    try {
      return CompletableFuture.supplyAsync(
          () -> Optional.of(clearingOnFailure(() -> sendPipelined(commands))), sender);
    } catch (RejectedExecutionException closed) {
      return DirectReply.unsent();
    }
  }

  private List<Object> sendPipelined(List<CommandArguments> commands) {
    List<Response<Object>> responses = new ArrayList<>();
    try (AbstractPipeline pipeline = (AbstractPipeline) call(pipelined)) {
      commands.forEach(command -> responses.add(pipeline.sendCommand(command)));
    }
    return responses.stream().map(BorrowedLink::replyOrError).toList();
  }

  private static Object replyOrError(Response<Object> response) {
    try {
      return response.get();
    } catch (JedisDataException error) {
      return error;
    }
  }

  @Override
  public void listen(BinaryJedisPubSub listener, byte[] channel, Consumer<Runnable> connected) {
    client.subscribe(listener, channel);
  }

  /** Only a client for one server shows its pool. The others follow a failover by themselves. */
  @Override
  public void startAfresh() {
    long now = System.nanoTime();
    if (now - clearedAt < BETWEEN_CLEARINGS) {
      return;
    }
    clearedAt = now;
    Method getPool = method("getPool");
    if (getPool != null && call(getPool) instanceof Pool<?> pool) {
      pool.clear();
    }
  }

  @Override
  public boolean isCluster() {
    return connectionFromSlot != null;
  }

  @Override
  public boolean resends() {
    return isCluster();
  }

  @Override
  public void close() {
    sender.shutdownNow();
  }

  @Override
  public String toString() {
    return label;
  }

  private @Nullable Method method(String name, Class<?>... parameters) {
    try {
      return client.getClass().getMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  private Object call(@Nullable Method method, Object... arguments) {
    try {
      return Objects.requireNonNull(method).invoke(client, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof JedisException cause ? cause : new JedisException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new JedisException(e);
    }
  }
}
