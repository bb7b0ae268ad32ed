package dev.locksmith.redis;

import dev.locksmith.support.ConnectionPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;

/**
 * Sends one batch of commands at a time, with all that gathered during the last. One {@code WAIT}
 * ends a batch, since that command holds up its connection and covers all the writes before it.
 *
 * <p>The lists change under this monitor. Batches are sent, and answered, outside it.
 */
final class Batches {
  /** Sends commands on one connection, and never blocks. */
  interface Carrier {
    /** Gives the replies as {@link RedisLink#sendAll} does, or nothing if it sent no command. */
    CompletableFuture<Optional<List<Object>>> sendAll(List<CommandArguments> commands);
  }

  /** A batch that takes longer may be on a dead connection, so no command waits for it. */
  private static final long STALL_NANOS = ConnectionPool.TRUSTED_FOR.toNanos();

  private static final Executor AFTER_A_STALL =
      CompletableFuture.delayedExecutor(STALL_NANOS, TimeUnit.NANOSECONDS, Runnable::run);

  private record Queued(
      CommandArguments command, long replicas, CompletableFuture<Optional<DirectReply>> reply) {}

  private final Carrier carrier;
  private List<Queued> gathered = new ArrayList<>();
  private boolean inFlight;
  private long sentAt;
  private boolean stallCheckDue;

  Batches(Carrier carrier) {
    this.carrier = carrier;
  }

  /** See {@link RedisLink#sendDirectly}. */
  CompletableFuture<Optional<DirectReply>> send(CommandArguments command, long replicas) {
    Queued queued = new Queued(command, replicas, new CompletableFuture<>());
    List<Queued> batch;
    synchronized (this) {
      if (gathered.size() == Pipeline.MOST_UNANSWERED || isStalled()) {
        return DirectReply.unsent();
      }
      gathered.add(queued);
      if (inFlight) {
        planStallCheck();
        return queued.reply();
      }
      batch = nextBatch();
    }
    dispatch(batch);
    return queued.reply();
  }

  private synchronized List<Queued> nextBatch() {
    inFlight = !gathered.isEmpty();
    sentAt = System.nanoTime();
    return takeGathered();
  }

  private synchronized List<Queued> takeGathered() {
    List<Queued> taken = gathered;
    gathered = new ArrayList<>();
    return taken;
  }

  private void dispatch(List<Queued> batch) {
    if (batch.isEmpty()) {
      return;
    }
    List<CommandArguments> commands = new ArrayList<>();
    long replicas = 0;
    for (Queued queued : batch) {
      commands.add(queued.command());
      replicas = Math.max(replicas, queued.replicas());
    }
    if (replicas > 0) {
      commands.add(Replicas.waitFor(replicas));
    }
    var unused =
        carrier
            .sendAll(commands)
            .whenComplete(
                (replies, failure) -> {
                  dispatch(nextBatch());
                  answer(batch, replies, failure);
                });
  }

  private static void answer(
      List<Queued> batch, Optional<List<Object>> replies, @Nullable Throwable failure) {
    for (int i = 0; i < batch.size(); i++) {
      CompletableFuture<Optional<DirectReply>> reply = batch.get(i).reply();
      int index = i;
      if (failure != null) {
        reply.completeExceptionally(failure);
      } else {
        reply.complete(
            replies.map(
                all ->
                    new DirectReply(
                        all.get(index), all.size() > batch.size() ? all.get(batch.size()) : 0L)));
      }
    }
  }

  private synchronized boolean isStalled() {
    return inFlight && System.nanoTime() - sentAt >= STALL_NANOS;
  }

  private synchronized void planStallCheck() {
    if (!stallCheckDue && !gathered.isEmpty()) {
      stallCheckDue = true;
      AFTER_A_STALL.execute(this::giveBackIfStalled);
    }
  }

  private void giveBackIfStalled() {
    List<Queued> stuck;
    synchronized (this) {
      stuck = isStalled() ? takeGathered() : List.of();
      stallCheckDue = false;
      planStallCheck();
    }
    stuck.forEach(queued -> queued.reply().complete(Optional.empty()));
  }
}
