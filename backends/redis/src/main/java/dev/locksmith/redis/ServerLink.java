package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.Daemons;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisException;

/** One server. Jedis's own pool is left out, because it is slow to start. */
final class ServerLink extends DirectLink {
  private final Address address;
  private final JedisClientConfig config;
  private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
  private final AtomicBoolean pipelineStarted = new AtomicBoolean();
  private volatile @Nullable Pipeline pipeline;

  ServerLink(Address address, JedisClientConfig config) {
    this.address = address;
    this.config = config;
  }

  /** The first call starts the pipeline for later ones, and so does the first after its loss. */
  @Override
  public @Nullable Pipeline pipeline() {
    Pipeline open = pipeline;
    if (open == null && !isClosed() && !pipelineStarted.getAndSet(true)) {
      Daemons.start("redis-replies", this::runPipeline);
    }
    return open;
  }

  private void runPipeline() {
    try (Pipeline opened = new Pipeline(forJedis(address), config)) {
      pipeline = opened;
      if (!isClosed()) {
        opened.readReplies();
        startAfresh();
      }
    } catch (JedisException e) {
      // Steps take the other connections meanwhile, and report what is wrong.
    } finally {
      pipeline = null;
      pipelineStarted.set(false);
    }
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
    Pipeline open = pipeline;
    if (open != null) {
      open.close();
    }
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
