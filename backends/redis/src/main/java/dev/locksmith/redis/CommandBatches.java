package dev.locksmith.redis;

import dev.locksmith.support.ConnectionPool;
import dev.locksmith.support.StepBatches;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.CommandArguments;

/**
 * Sends commands in batches that each end in one {@code WAIT}, since that command holds up its
 * connection and covers all the writes before it.
 */
final class CommandBatches {
  /** Sends commands on one connection, and never blocks. */
  interface Carrier {
    /** Gives the replies as {@link RedisLink#sendAll} does, or nothing if it sent no command. */
    CompletableFuture<Optional<List<Object>>> sendAll(List<CommandArguments> commands);
  }

  private record AwaitedCommand(CommandArguments command, long replicas) {}

  private final Carrier carrier;
  private final StepBatches<AwaitedCommand, DirectReply> batches =
      new StepBatches<>(this::sendAll, Pipeline.MOST_UNANSWERED, ConnectionPool.TRUSTED_FOR);

  CommandBatches(Carrier carrier) {
    this.carrier = carrier;
  }

  /** See {@link RedisLink#sendDirectly}. */
  CompletableFuture<Optional<DirectReply>> send(CommandArguments command, long replicas) {
    return batches.add(new AwaitedCommand(command, replicas));
  }

  private CompletableFuture<List<Optional<DirectReply>>> sendAll(List<AwaitedCommand> batch) {
    List<CommandArguments> commands = new ArrayList<>();
    long replicas = 0;
    for (AwaitedCommand each : batch) {
      commands.add(each.command());
      replicas = Math.max(replicas, each.replicas());
    }
    if (replicas > 0) {
      commands.add(Replicas.waitFor(replicas));
    }
    return carrier
        .sendAll(commands)
        .thenApply(
            replies ->
                replies.isEmpty()
                    ? Collections.nCopies(batch.size(), Optional.empty())
                    : withWaitsReply(replies.get(), batch.size()));
  }

  private static List<Optional<DirectReply>> withWaitsReply(List<Object> replies, int commands) {
    Object reached = replies.size() > commands ? replies.get(commands) : 0L;
    return replies.subList(0, commands).stream()
        .map(reply -> Optional.of(new DirectReply(reply, reached)))
        .toList();
  }
}
