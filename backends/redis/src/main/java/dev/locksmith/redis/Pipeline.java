package dev.locksmith.redis;

import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ConnectionPool;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One connection on which callers write their commands, and one thread reads all the replies. It
 * resends nothing, so each reply tells what its command did.
 */
final class Pipeline implements AutoCloseable {
  /**
   * The kernel's buffers surely hold this many commands, so no caller blocks on a server that is
   * stuck.
   */
  static final int MOST_UNANSWERED = 32;

  /** Holds a whole batch, which thus leaves in one write. */
  private static final int BUFFER_BYTES = 64 * 1024;

  private static final int SILENCE_CHECK_MILLIS = 500;

  private static final Duration LONGEST_IDLE = Duration.ofSeconds(30);

  /** Commands that were written together, and their replies so far. */
  private record Request(
      int commands,
      List<Object> replies,
      CompletableFuture<Optional<List<Object>>> answer,
      long dueAt) {}

  private final RedisConnection connection;
  private final RedisInputStream in;
  private final RedisOutputStream out;
  private final Queue<Request> unanswered = new ArrayDeque<>();
  private final CommandBatches batches = new CommandBatches(this::sendAll);
  private volatile boolean closed;
  private long heardAt = System.nanoTime();

  /** Takes over a connection that has logged in, since Jedis serves one thread at a time. */
  Pipeline(RedisConnection connection) {
    this.connection = connection;
    try {
      connection.socket().setSoTimeout(SILENCE_CHECK_MILLIS);
      in = new RedisInputStream(connection.socket().getInputStream());
      out = new RedisOutputStream(connection.socket().getOutputStream(), BUFFER_BYTES);
    } catch (IOException e) {
      throw new JedisConnectionException(e);
    }
  }

  /** See {@link RedisLink#sendDirectly}. */
  CompletableFuture<Optional<DirectReply>> send(CommandArguments command, long replicas) {
    if (replicas > 0) {
      return batches.send(command, replicas);
    }
    return sendAll(List.of(command))
        .thenApply(replies -> replies.map(only -> new DirectReply(only.get(0), 0L)));
  }

  /**
   * Gives nothing, and leaves the commands unsent, if the connection is closed, is too far behind
   * or has been quiet. A firewall may have forgotten a quiet connection, so it must first answer a
   * probe.
   */
  private synchronized CompletableFuture<Optional<List<Object>>> sendAll(
      List<CommandArguments> commands) {
    if (!closed && unanswered.size() < MOST_UNANSWERED) {
      if (System.nanoTime() - heardAt < ConnectionPool.TRUSTED_FOR.toNanos()) {
        return write(commands, StoreSettings.STEP_TIMEOUT);
      }
      if (unanswered.isEmpty()) {
        var unused =
            write(List.of(RedisLink.command(Protocol.Command.PING)), ConnectionPool.PROBE_TIMEOUT);
      }
    }
    return DirectReply.unsent();
  }

  private CompletableFuture<Optional<List<Object>>> write(
      List<CommandArguments> commands, Duration timeout) {
    long dueAt = System.nanoTime() + timeout.toNanos();
    Request request =
        new Request(commands.size(), new ArrayList<>(), new CompletableFuture<>(), dueAt);
    unanswered.add(request);
    try {
      commands.forEach(command -> Protocol.sendCommand(out, command));
      out.flush();
    } catch (IOException | JedisConnectionException e) {
      // The reader then fails this request with all others.
      close();
    }
    return request.answer();
  }

  /** Returns when the connection has become useless, with every request failed. */
  void readReplies() {
    try {
      while (true) {
        if (awaitReply()) {
          Request answered = accept(readReply());
          if (answered != null) {
            answered.answer().complete(Optional.of(answered.replies()));
          }
        }
      }
    } catch (RuntimeException failure) {
      close();
      takeAll().forEach(request -> request.answer().completeExceptionally(failure));
    }
  }

  /** Returns false after a silence that is no fault of the server's. */
  private boolean awaitReply() {
    try {
      var unused = in.peek(Protocol.MINUS_BYTE);
      return true;
    } catch (JedisConnectionException e) {
      if (e.getCause() instanceof SocketTimeoutException && !isOverdue()) {
        return false;
      }
      throw e;
    }
  }

  // The newer way to read is missing from older releases of Jedis.
  @SuppressWarnings("deprecation")
  private Object readReply() {
    try {
      return Protocol.read(in);
    } catch (JedisDataException error) {
      if (RedisFailures.isFromReplica(error)) {
        throw error;
      }
      return error;
    }
  }

  private synchronized boolean isOverdue() {
    Request oldest = unanswered.peek();
    long now = System.nanoTime();
    return oldest == null ? now - heardAt > LONGEST_IDLE.toNanos() : now - oldest.dueAt() > 0;
  }

  /** Returns the request that this reply completes, if any. */
  private synchronized @Nullable Request accept(Object reply) {
    heardAt = System.nanoTime();
    Request oldest = unanswered.element();
    oldest.replies().add(reply);
    return oldest.replies().size() == oldest.commands() ? unanswered.remove() : null;
  }

  private synchronized List<Request> takeAll() {
    List<Request> all = List.copyOf(unanswered);
    unanswered.clear();
    return all;
  }

  @Override
  public void close() {
    closed = true;
    connection.close();
  }
}
