package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.Protocol;

/** The steps of the scripts on one set of Redis data: a whole store, or a node of Redlock. */
final class Node implements AutoCloseable {
  private static final long BUSY = 0;
  private static final long GRANTED = 1;
  private static final long SHARED = 1;

  private final Link link;
  private final Keys keys;
  private final Wakeups wakeups;
  private final String ttl;
  private final String owner;
  private final String quarantine;

  /** The server process that was last seen to sync every write, and so needs no quarantine. */
  private volatile String durableRun = "";

  Node(Link link, Keys keys, StoreSettings settings) {
    this.link = link;
    this.keys = keys;
    wakeups = new Wakeups(link);
    ttl = String.valueOf(settings.ttl().toMillis());
    owner = settings.owner();
    quarantine = String.valueOf(settings.restartQuarantine().toMillis());
  }

  /** Takes the number of the claim's Redlock round, which {@link #undo} must match. */
  Vote acquire(Claim claim, int round) throws StoreException {
    List<?> reply = (List<?>) acquiring(claim, round).run(link);
    if (number(reply, 0) > GRANTED) {
      String run = new String((byte[]) reply.get(1), UTF_8);
      if (run.isEmpty() || !new Master(link, keys.of(claim.name())[0]).syncsEveryWrite()) {
        return new Vote.Restarted();
      }
      durableRun = run;
      reply = (List<?>) acquiring(claim, round).run(link);
    }
    return vote(reply);
  }

  /** Gives nothing after a restart too, since the server's settings then decide. */
  CompletableFuture<Optional<Vote>> acquireDirectly(Claim claim) {
    return acquiring(claim, 0)
        .runDirectly(link)
        .thenApply(
            answer ->
                answer
                    .map(reply -> vote((List<?>) reply))
                    .filter(vote -> !(vote instanceof Vote.Restarted)));
  }

  private Script.Call acquiring(Claim claim, int round) {
    return call(claim, "acquire", claim.id(), ttl, owner, round, quarantine, durableRun);
  }

  private static Vote vote(List<?> reply) {
    if (number(reply, 0) == GRANTED) {
      return new Vote.Granted(number(reply, 1), number(reply, 2), number(reply, 3));
    }
    return number(reply, 0) == BUSY
        ? new Vote.Taken(
            new String((byte[]) reply.get(2), ISO_8859_1), Duration.ofMillis(number(reply, 1) + 1))
        : new Vote.Restarted();
  }

  boolean renew(Claim claim) throws StoreException {
    return did(claim, "renew", claim.id(), ttl);
  }

  boolean hold(Claim claim, Duration time) throws StoreException {
    return did(claim, "hold", claim.id(), time.toMillis());
  }

  boolean release(Claim claim) throws StoreException {
    return did(claim, "release", claim.id()) || link.resends();
  }

  CompletableFuture<Optional<Boolean>> releaseDirectly(Claim claim) {
    return call(claim, "release", claim.id())
        .runDirectly(link)
        .thenApply(answer -> answer.map(Node::isYes));
  }

  boolean revoke(String name, long token) throws StoreException {
    return isYes(Script.LOCK.call(keys.of(name), "revoke", token).run(link));
  }

  void revokeShare(String name, long token) throws StoreException {
    Script.SHARES.call(keys.ofShared(name), "revoke", token).run(link);
  }

  /** Gives a Redlock vote its token and raises the counter to it, if the key is still ours. */
  boolean confirm(Claim claim, long token) throws StoreException {
    return did(claim, "confirm", claim.id(), token);
  }

  /** Takes back a Redlock vote of this round or an earlier one. */
  boolean undo(Claim claim, int round) throws StoreException {
    return did(claim, "undo", claim.id(), round);
  }

  /** Copies a grant that a Redlock quorum has just confirmed, if the key is free here. */
  boolean join(Claim claim, int round, long token, long holdMillis) throws StoreException {
    return did(claim, "join", claim.id(), ttl, owner, round, token, holdMillis);
  }

  Optional<LockInfo> find(String name) throws StoreException {
    return grants(name).stream().min(Comparator.comparingLong(LockInfo::token));
  }

  private List<LockInfo> grants(String name) throws StoreException {
    return ((List<?>) Script.LOCK.call(keys.of(name), "find", "").run(link))
        .stream().map(grant -> describe(name, (List<?>) grant)).toList();
  }

  private static LockInfo describe(String name, List<?> grant) {
    return LockInfo.exclusive(
            name,
            new String((byte[]) grant.get(0), UTF_8),
            number(grant, 1),
            Duration.ofMillis(number(grant, 2)),
            Duration.ofMillis(number(grant, 3)))
        .as(name, number(grant, 4) == SHARED ? LockInfo.Mode.SHARED : LockInfo.Mode.EXCLUSIVE);
  }

  List<LockInfo> list() throws StoreException {
    Set<String> names = new HashSet<>();
    for (Master master : masters()) {
      String cursor = "0";
      do {
        List<?> page =
            (List<?>)
                master.send(
                    Protocol.Command.SCAN,
                    bytes(cursor),
                    bytes("MATCH"),
                    keys.pattern(),
                    bytes("COUNT"),
                    bytes("2000"));
        cursor = new String((byte[]) page.get(0), UTF_8);
        ((List<?>) page.get(1)).forEach(key -> names.add(keys.nameOf((byte[]) key)));
      } while (!cursor.equals("0"));
    }
    List<LockInfo> taken = new ArrayList<>();
    for (String name : names) {
      taken.addAll(grants(name));
    }
    return taken;
  }

  List<Master> masters() throws StoreException {
    return Master.all(link, keys);
  }

  BlockingStore.Watch watch(String name, Runnable changed) {
    return wakeups.watch(keys.of(name)[0], changed);
  }

  /** Says whether a release can be counted on to wake a waiter. */
  boolean wakes() {
    return wakeups.keepListening();
  }

  @Override
  public void close() {
    wakeups.close();
    link.close();
  }

  @Override
  public String toString() {
    return link.toString();
  }

  private boolean did(Claim claim, Object... arguments) throws StoreException {
    return isYes(call(claim, arguments).run(link));
  }

  private Script.Call call(Claim claim, Object... arguments) {
    return claim.sharing().mode() == LockInfo.Mode.SHARED
        ? Script.SHARES.call(keys.ofShared(claim.name()), arguments)
        : Script.LOCK.call(keys.of(claim.name()), arguments);
  }

  private static boolean isYes(Object reply) {
    return (Long) reply == 1;
  }

  private static long number(List<?> reply, int index) {
    return (Long) reply.get(index);
  }
}
