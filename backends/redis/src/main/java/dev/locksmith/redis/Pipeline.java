package dev.locksmith.redis;

import dev.locksmith.spi.StoreSettings;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.PushConsumerChain;
import redis.clients.jedis.PushConsumerChainImpl;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One connection on which callers write their commands, and one thread reads all the replies. It
 * resends nothing, so each reply tells what its command did.
 */
final class Pipeline implements AutoCloseable {
  /** The kernel's buffers surely take so many, so no caller blocks on a server that is stuck. */
  private static final int MOST_UNANSWERED = 32;

  private static final int SILENCE_CHECK_MILLIS = 500;

  /** The connection speaks RESP2, in which only a subscriber is sent anything unasked. */
  private static final PushConsumerChain NO_PUSHES = PushConsumerChainImpl.of();

  private record Call(CompletableFuture<Optional<Object>> reply, long sentAt) {}

  private final Socket socket;
  private final RedisInputStream in;
  private final RedisOutputStream out;
  private final Queue<Call> unanswered = new ArrayDeque<>();

  Pipeline(HostAndPort address, JedisClientConfig config) {
    Socket opened = new DefaultJedisSocketFactory(address, config).createSocket();
    socket = opened;
    try {
      // Only to log in and select the database: Jedis's connections serve one thread at a time.
      var unused = new Connection(() -> opened, config);
      socket.setSoTimeout(SILENCE_CHECK_MILLIS);
      in = new RedisInputStream(socket.getInputStream());
      out = new RedisOutputStream(socket.getOutputStream());
    } catch (IOException | RuntimeException e) {
      close();
      throw new JedisConnectionException(e);
    }
  }

  /** Gives nothing, and sends nothing, if the connection is closed or too far behind. */
  synchronized CompletableFuture<Optional<Object>> send(CommandArguments command) {
    if (socket.isClosed() || unanswered.size() >= MOST_UNANSWERED) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    Call call = new Call(new CompletableFuture<>(), System.nanoTime());
    unanswered.add(call);
    try {
      Protocol.sendCommand(out, command);
      out.flush();
    } catch (IOException | JedisConnectionException e) {
      // The reader then fails this call with all others.
      close();
    }
    return call.reply();
  }

  /** Returns when the connection has become useless, with every call failed. */
  void readReplies() {
    try {
      while (true) {
        if (awaitReply()) {
          readReply();
        }
      }
    } catch (RuntimeException failure) {
      close();
      takeAll().forEach(call -> call.reply().completeExceptionally(failure));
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

  private void readReply() {
    try {
      Optional<Object> reply = Optional.of(Protocol.read(in, NO_PUSHES));
      takeOldest().reply().complete(reply);
    } catch (JedisDataException error) {
      if (Errors.isFromReplica(error)) {
        throw error;
      }
      takeOldest().reply().completeExceptionally(error);
    }
  }

  private synchronized boolean isOverdue() {
    Call oldest = unanswered.peek();
    return oldest != null
        && System.nanoTime() - oldest.sentAt() > StoreSettings.STEP_TIMEOUT.toNanos();
  }

  private synchronized Call takeOldest() {
    return unanswered.remove();
  }

  private synchronized List<Call> takeAll() {
    List<Call> all = List.copyOf(unanswered);
    unanswered.clear();
    return all;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(socket);
  }
}
