package dev.locksmith.redis;

import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ConnectionPool;
import dev.locksmith.support.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** One master, over connections of our own. It resends nothing. */
final class ServerLink implements RedisLink {
  private final Locator locator;
  private final Access access;
  private final ConnectionPool<RedisConnection> pool;

  /** The pipeline's and the listener's connections, which no step borrows. */
  private final Set<RedisConnection> dedicated = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean pipelineStarted = new AtomicBoolean();
  private volatile @Nullable Pipeline pipeline;
  private volatile boolean closed;

  ServerLink(Locator locator, Access access, Duration ttl) {
    this.locator = locator;
    this.access = access;
    // The engine's threads bound the number of connections.
    pool = new ConnectionPool<>(RedisConnection.DRIVER, Integer.MAX_VALUE, ttl);
  }

  @Override
  public Object send(byte[] key, ProtocolCommand command, byte[]... arguments) {
    return use(connection -> connection.ask(command, arguments));
  }

  @Override
  public List<Object> sendAll(byte[] key, List<CommandArguments> commands) {
    return use(connection -> connection.askAll(commands));
  }

  <T> T use(Function<RedisConnection, T> work) {
    RedisConnection connection = null;
    boolean loggedIn = false;
    try {
      connection = reuse();
      if (connection == null) {
        connection = pool.adopt(connect());
        connection.logIn(access);
      }
      loggedIn = true;
      T reply = work.apply(connection);
      pool.giveBack(connection);
      return reply;
    } catch (RuntimeException e) {
      boolean answered = e instanceof JedisDataException;
      boolean demoted = e instanceof JedisDataException error && RedisFailures.isFromReplica(error);
      if (connection != null && loggedIn && answered && !demoted) {
        pool.giveBack(connection);
      } else if (connection != null) {
        pool.discard(connection);
      }
      if (demoted) {
        startAfresh();
      } else if (!answered) {
        locator.doubt();
      }
      throw e;
    }
  }

  /** Passes over the connections to a former master. */
  private @Nullable RedisConnection reuse() {
    RedisConnection connection = pool.reuse();
    while (connection != null && !connection.address().equals(locator.current())) {
      pool.discard(connection);
      connection = pool.reuse();
    }
    return connection;
  }

  private RedisConnection connect() {
    requireOpen();
    RedisConnection connection = new RedisConnection(locator.locate(), StoreSettings.STEP_TIMEOUT);
    dedicated.stream()
        .filter(old -> !old.address().equals(connection.address()))
        .forEach(RedisConnection::close);
    return connection;
  }

  private void useDedicated(Consumer<RedisConnection> work) {
    RedisConnection connection = connect();
    dedicated.add(connection);
    try (connection) {
      requireOpen();
      connection.logIn(access);
      work.accept(connection);
    } finally {
      dedicated.remove(connection);
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new JedisConnectionException("the connection was closed");
    }
  }

  /** The first call starts the pipeline for later ones, and so does the first after its loss. */
  @Override
  public CompletableFuture<Optional<DirectReply>> sendDirectly(
      byte[] key, CommandArguments command, long replicas) {
    Pipeline open = pipeline;
    if (open != null) {
      return open.send(command, replicas);
    }
    if (!locator.isPolled() && !closed && !pipelineStarted.getAndSet(true)) {
      Daemons.start("redis-replies", this::runPipeline);
    }
    return DirectReply.unsent();
  }

  private void runPipeline() {
    try {
      useDedicated(
          connection -> {
            Pipeline opened = new Pipeline(connection);
            pipeline = opened;
            opened.readReplies();
            pool.dropIdle();
          });
    } catch (JedisException e) {
      // Steps take the other connections meanwhile, and report what is wrong.
    } finally {
      pipeline = null;
      pipelineStarted.set(false);
    }
  }

  @Override
  public void listen(BinaryJedisPubSub listener, byte[] channel, Consumer<Runnable> connected) {
    useDedicated(
        connection -> {
          connected.accept(connection::close);
          connection.listen(listener, channel);
        });
  }

  @Override
  public void startAfresh() {
    locator.doubt();
    pool.dropIdle();
    Pipeline open = pipeline;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void expectNoSignOfFailover() {
    locator.expectNoSignOfFailover();
  }

  @Override
  public boolean sentinelsVouch() {
    return locator.vouches();
  }

  @Override
  public void close() {
    closed = true;
    pool.close();
    dedicated.forEach(RedisConnection::close);
  }

  @Override
  public String toString() {
    return "Redis at " + locator.last();
  }
}
