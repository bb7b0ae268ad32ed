package dev.locksmith.redis;

import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Causes;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Runs a script on the master that has its keys, and has its replicas confirm it if there are any.
 */
final class ScriptRunner {
  /**
   * What came of a step.
   *
   * @param confirmed whether every replica that could be promoted has it
   */
  record Outcome(Answer answer, boolean confirmed) {}

  private final RedisLink link;
  private final Keys keys;
  private final Replicas replicas;
  private final ServerHistory[] histories;

  ScriptRunner(RedisLink link, Keys keys) {
    this.link = link;
    this.keys = keys;
    replicas = new Replicas(link, keys);
    histories =
        Stream.generate(ServerHistory::new).limit(keys.groups()).toArray(ServerHistory[]::new);
  }

  ServerHistory historyOf(String name) {
    return histories[keys.groupOf(name)];
  }

  Outcome run(String name, LuaScript.Call call) throws StoreException {
    ServerHistory history = historyOf(name);
    if (!history.hasReplicas()) {
      Answer answer = ask(history, call, modeWithoutReplicas(call));
      if (answer.replication() == null) {
        return new Outcome(answer, true);
      }
      history.noteReplicas(true);
    }
    LuaScript.Call watched = call.withKey(keys.copiedLeasesOf(name));
    Answer answer = ask(history, watched, LuaScript.COUNT_REPLICAS);
    Answer.Replication state = answer.replication();
    if (state != null && replicas.mayWriteOff(name, state)) {
      Answer second = ask(history, watched, state.tenure());
      // The first run has done the release, so only its result is true.
      answer =
          call.isRelease()
              ? new Answer(answer.result(), second.micros(), "", second.replication())
              : second;
      state = answer.replication();
    }
    return conclude(history, answer, state == null || replicas.confirm(name, state));
  }

  /**
   * Never blocks, and gives nothing if the step was not taken. Its WAIT goes out with it, and so
   * asks for as many replicas as confirmed the step before.
   */
  CompletableFuture<Optional<Outcome>> runDirectly(String name, LuaScript.Call call) {
    ServerHistory history = historyOf(name);
    boolean counts = history.hasReplicas();
    long expected = counts ? history.confirmedBy() : 0;
    if (expected == ServerHistory.UNCONFIRMED) {
      // Only a blocking step can look for the master anew, or ask who vouches for it.
      return DirectReply.unsent();
    }
    CommandArguments command =
        counts
            ? call.withKey(keys.copiedLeasesOf(name)).command(LuaScript.COUNT_REPLICAS)
            : call.command(modeWithoutReplicas(call));
    long askedAt = System.nanoTime();
    return link.sendDirectly(keys.counterOf(name), command, expected)
        .handle(
            (sent, failure) -> {
              if (failure != null) {
                throw worded(failure);
              }
              return sent.flatMap(reply -> outcomeOf(reply, history, counts, askedAt));
            });
  }

  private Optional<Outcome> outcomeOf(
      DirectReply reply, ServerHistory history, boolean counted, long askedAt) {
    if (reply.value() instanceof JedisException error) {
      if (RedisFailures.isTurnedAway(error)) {
        return Optional.empty();
      }
      throw worded(error);
    }
    Answer answer = Answer.of(reply.value());
    history.note(answer, askedAt);
    Answer.Replication state = answer.replication();
    if (!counted) {
      // The script takes no step if it finds replicas that it was not told to count.
      return state == null ? Optional.of(new Outcome(answer, true)) : Optional.empty();
    }
    return Optional.of(
        conclude(history, answer, state == null || Replicas.confirmedBy(reply.waited(), state)));
  }

  private CompletionException worded(Throwable failure) {
    return new CompletionException(RedisFailures.describe(link, Causes.unwrapped(failure)));
  }

  private Outcome conclude(ServerHistory history, Answer answer, boolean confirmed) {
    Answer.Replication state = answer.replication();
    history.noteReplicas(state != null);
    if (confirmed) {
      history.noteConfirmedBy(state == null ? 0 : state.live());
    } else {
      // Any group may share that master, and each would hold up its pipeline with a futile WAIT.
      Stream.of(histories).forEach(each -> each.noteConfirmedBy(ServerHistory.UNCONFIRMED));
    }
    return new Outcome(answer, confirmed);
  }

  /** Throws unless the step is confirmed. */
  Answer runConfirmed(String name, LuaScript.Call call) throws StoreException {
    Outcome outcome = run(name, call);
    if (!outcome.confirmed()) {
      throw unconfirmed();
    }
    return outcome.answer();
  }

  StoreException unconfirmed() {
    return StoreException.outage(whyUnconfirmed(), null);
  }

  String whyUnconfirmed() {
    return link + " is waiting for a replica that has fallen behind, died or been promoted";
  }

  /** A release need not look for replicas, since its grant or last renewal has just done so. */
  private String modeWithoutReplicas(LuaScript.Call call) {
    return keys.isRedlock() || call.isRelease() ? LuaScript.IGNORE_REPLICAS : LuaScript.NO_REPLICAS;
  }

  private Answer ask(ServerHistory history, LuaScript.Call call, String replicaMode)
      throws StoreException {
    long askedAt = System.nanoTime();
    Answer answer = call.run(link, replicaMode);
    history.note(answer, askedAt);
    return answer;
  }
}
