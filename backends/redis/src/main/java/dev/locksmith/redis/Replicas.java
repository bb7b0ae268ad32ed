package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;

import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.List;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Makes sure that a step has reached every replica that could be promoted.
 *
 * <p>A master whose replica was promoted goes on taking writes, and cannot tell that from a replica
 * that died. So while it lacks one that it used to have, no step is confirmed. That ends when the
 * replica is back or {@code replicas.lua} writes it off.
 */
final class Replicas {
  /** How long a replica is missed before it is written off. */
  static final Duration GRACE = Duration.ofSeconds(30);

  /**
   * Replaces {@link #GRACE} where the sentinels or the Cluster confirm the master. News of a
   * failover spreads within this time.
   */
  private static final Duration VOUCHED_GRACE = Duration.ofSeconds(3);

  /** This is below the socket timeout that an application's Jedis has by default. */
  private static final byte[] WAIT_MILLIS = bytes("1000");

  /**
   * WAIT covers its own connection's writes, and the step may have used another. A replica that has
   * this later write has the step too. The script starts with a removal, since a server that is out
   * of memory then allows the rest.
   */
  private static final byte[] LATER_WRITE =
      bytes(
          """
          redis.call('HDEL', KEYS[1], 'wait')
          redis.call('HSET', KEYS[1], 'wait', '')
          return redis.call('INFO', 'replication')""");

  private final RedisLink link;
  private final Keys keys;

  Replicas(RedisLink link, Keys keys) {
    this.link = link;
    this.keys = keys;
  }

  /** Says whether the step's master is still the master, and all its replicas have the step. */
  boolean confirm(String name, Answer.Replication state) throws StoreException {
    boolean confirmed =
        state.missingMillis() < 0 && (state.live() == 0 || await(keys.counterOf(name), state));
    if (!confirmed) {
      link.startAfresh();
    }
    return confirmed;
  }

  private boolean await(byte[] counter, Answer.Replication state) throws StoreException {
    CommandArguments write =
        RedisLink.command(Protocol.Command.EVAL, LATER_WRITE, bytes("1"), counter);
    List<Object> replies = new Master(link, counter).sendAll(List.of(write, waitFor(state.live())));
    return state.tenure().equals(Replies.fields(replies.get(0)).get("master_replid"))
        && confirmedBy(replies.get(1), state);
  }

  static CommandArguments waitFor(long replicas) {
    return RedisLink.command(Protocol.Command.WAIT, Protocol.toByteArray(replicas), WAIT_MILLIS);
  }

  /** Says whether this reply, to a WAIT that covers the step, shows that all replicas have it. */
  static boolean confirmedBy(Object waited, Answer.Replication state) {
    // Locks stay usable without WAIT, and an inspection reports its lack.
    return state.missingMillis() < 0
        && (waited instanceof JedisException error
            ? RedisFailures.isDenied(error, Protocol.Command.WAIT)
            : (Long) waited >= state.live());
  }

  /** Says whether the missing replicas are known not to have been promoted. */
  boolean mayWriteOff(String name, Answer.Replication state) {
    return state.missingMillis() >= VOUCHED_GRACE.toMillis()
        && (link.isCluster() ? clusterVouches(keys.counterOf(name)) : link.sentinelsVouch());
  }

  /** A majority of the masters must answer, and all that do must name the same master. */
  private boolean clusterVouches(byte[] key) {
    try {
      var owner = new Master(link, key).slots().masterOf(key);
      List<Master> masters = Master.all(link, keys);
      int agreeing = 0;
      for (Master master : masters) {
        try {
          if (!master.slots().masterOf(key).equals(owner)) {
            return false;
          }
          agreeing++;
        } catch (StoreException silent) {
          // A master that does not answer counts for neither side.
        }
      }
      return agreeing > masters.size() / 2;
    } catch (StoreException e) {
      return false;
    }
  }
}
