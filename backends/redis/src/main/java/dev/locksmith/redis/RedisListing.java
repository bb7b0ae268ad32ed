package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static dev.locksmith.redis.Replies.number;
import static dev.locksmith.redis.Replies.text;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

/** Finds the locks of one set of Redis data by the start of their names. */
final class RedisListing {
  static final String START = "0";

  /** A server looks at this many keys in a few milliseconds. */
  private static final byte[] KEYS_PER_SCAN = bytes("5000");

  private static final int READS_PER_ROUND_TRIP = 1000;
  private static final long SHARED = 1;

  private final RedisLink link;
  private final Keys keys;

  RedisListing(RedisLink link, Keys keys) {
    this.link = link;
    this.keys = keys;
  }

  /**
   * The cursor names a master and the position of its scan. If that master is gone, the listing
   * starts again.
   */
  Page<LockInfo> page(String prefix, @Nullable String cursor) throws StoreException {
    List<Master> masters = Master.all(link, keys);
    int index = 0;
    String position = START;
    for (int i = 0; cursor != null && i < masters.size(); i++) {
      if (cursor.startsWith(masters.get(i) + " ")) {
        index = i;
        position = cursor.substring(cursor.lastIndexOf(' ') + 1);
      }
    }
    Page<String> names = scan(masters.get(index), prefix, position);
    List<LockInfo> grants = read(names.items());
    if (names.next() != null) {
      return new Page<>(grants, masters.get(index) + " " + names.next());
    }
    return new Page<>(
        grants, index + 1 < masters.size() ? masters.get(index + 1) + " " + START : null);
  }

  Page<String> scan(Master master, String prefix, String position) throws StoreException {
    List<?> reply =
        (List<?>)
            master.send(
                Protocol.Command.SCAN,
                bytes(position),
                bytes("MATCH"),
                keys.pattern(prefix),
                bytes("COUNT"),
                KEYS_PER_SCAN);
    String next = text(reply.get(0));
    List<String> names =
        ((List<?>) reply.get(1)).stream().map(key -> keys.nameOf((byte[]) key)).toList();
    return new Page<>(names, next.equals(START) ? null : next);
  }

  /** Describes the grants of locks that share a master. */
  List<LockInfo> read(List<String> names) throws StoreException {
    List<LockInfo> grants = new ArrayList<>();
    for (int from = 0; from < names.size(); from += READS_PER_ROUND_TRIP) {
      List<String> batch = names.subList(from, Math.min(names.size(), from + READS_PER_ROUND_TRIP));
      // The first read goes alone, since that loads the script if the server lacks it.
      grants.addAll(readOne(batch.get(0)));
      grants.addAll(readTogether(batch.subList(1, batch.size())));
    }
    return grants;
  }

  private List<LockInfo> readTogether(List<String> names) throws StoreException {
    if (names.isEmpty()) {
      return List.of();
    }
    List<CommandArguments> reads =
        names.stream().map(name -> find(keys, name).command(LuaScript.IGNORE_REPLICAS)).toList();
    List<Object> replies = new Master(link, keys.counterOf(names.get(0))).sendAll(reads);
    List<LockInfo> grants = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      // A second try follows a redirection, or words the error.
      grants.addAll(
          replies.get(i) instanceof JedisException
              ? readOne(names.get(i))
              : describe(names.get(i), Answer.of(replies.get(i))));
    }
    return grants;
  }

  private List<LockInfo> readOne(String name) throws StoreException {
    return describe(name, find(keys, name).run(link, LuaScript.IGNORE_REPLICAS));
  }

  static LuaScript.Call find(Keys keys, String name) {
    return LuaScript.LOCK.call(keys.of(name), "find", "");
  }

  static List<LockInfo> describe(String name, Answer found) {
    return found.list().stream().map(grant -> describe(name, (List<?>) grant)).toList();
  }

  private static LockInfo describe(String name, List<?> grant) {
    return LockInfo.exclusive(
            name,
            text(grant.get(0)),
            number(grant, 1),
            Duration.ofMillis(number(grant, 2)),
            Duration.ofMillis(number(grant, 3)))
        .as(name, number(grant, 4) == SHARED ? LockInfo.Mode.SHARED : LockInfo.Mode.EXCLUSIVE);
  }
}
