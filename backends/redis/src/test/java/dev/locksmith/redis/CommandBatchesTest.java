package dev.locksmith.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;

class CommandBatchesTest {
  private static final CommandArguments PING = RedisLink.command(Protocol.Command.PING);

  private record Sent(
      List<CommandArguments> commands, CompletableFuture<Optional<List<Object>>> replies) {}

  private final List<Sent> sent = new CopyOnWriteArrayList<>();
  private final CommandBatches batches =
      new CommandBatches(
          commands -> {
            Sent batch = new Sent(commands, new CompletableFuture<>());
            sent.add(batch);
            return batch.replies();
          });

  @Test
  void commandsThatGatherShareOneWaitAndNotTheFailureBeforeThem() {
    var first = batches.send(PING, 0);
    var second = batches.send(PING, 2);
    var third = batches.send(PING, 1);
    sent.get(0).replies().completeExceptionally(new JedisConnectionException("lost"));
    assertThat(first).isCompletedExceptionally();

    assertThat(sent).extracting(batch -> batch.commands().size()).containsExactly(1, 3);
    assertThat(sent.get(1).commands().get(2))
        .extracting(word -> Replies.text(word.getRaw()))
        .startsWith("WAIT", "2");
    sent.get(1).replies().complete(Optional.of(List.of("b", "c", 2L)));
    assertThat(second).isCompletedWithValue(Optional.of(new DirectReply("b", 2L)));
    assertThat(third).isCompletedWithValue(Optional.of(new DirectReply("c", 2L)));
  }

  @Test
  void aBatchThatHangsKeepsNoOtherCommand() throws Exception {
    var hung = batches.send(PING, 0);
    for (var behind : Stream.generate(() -> batches.send(PING, 0)).limit(100).toList()) {
      assertThat(behind.get(60, SECONDS)).isEmpty();
    }
    assertThat(batches.send(PING, 0)).isCompletedWithValue(Optional.empty());
    sent.get(0).replies().complete(Optional.of(List.of("a")));
    assertThat(hung).isCompletedWithValue(Optional.of(new DirectReply("a", 0L)));
    assertThat(sent).hasSize(1);
  }
}
