package dev.locksmith.redis;

import static dev.locksmith.redis.Replies.number;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The lock steps on one set of Redis data, which is a whole store or one node of Redlock. */
final class RedisNode implements AutoCloseable {
  private static final long BUSY = 0;
  private static final long GRANTED = 1;
  private static final long RESTARTED = 2;

  private final RedisLink link;
  private final Keys keys;
  private final ScriptRunner scripts;
  private final RedisWakeups wakeups;
  private final StoreSettings settings;
  private final String ttl;
  private final String quarantine;

  RedisNode(RedisLink link, Keys keys, StoreSettings settings) {
    this.link = link;
    this.keys = keys;
    this.settings = settings;
    scripts = new ScriptRunner(link, keys);
    wakeups = new RedisWakeups(link);
    ttl = String.valueOf(settings.ttl().toMillis());
    quarantine = String.valueOf(settings.restartQuarantine().toMillis());
  }

  /**
   * Asks this server for the lock.
   *
   * @param round the number of the claim's Redlock round, which {@link #undo} must match
   */
  Vote acquire(Claim claim, int round) throws StoreException {
    long askedAt = System.nanoTime();
    ScriptRunner.Outcome outcome = scripts.run(claim.name(), acquiring(claim, round));
    List<?> reply = outcome.answer().list();
    if (number(reply, 0) == RESTARTED) {
      String run = Replies.text(reply.get(1));
      if (!run.isEmpty() && new Master(link, keys.counterOf(claim.name())).syncsEveryWrite()) {
        scripts.historyOf(claim.name()).noteDurable(run);
        outcome = scripts.run(claim.name(), acquiring(claim, round));
      }
    }
    return vote(claim, outcome, askedAt);
  }

  /**
   * Returns nothing if the blocking step is needed, as it is to read the settings of a server that
   * has just restarted.
   */
  CompletableFuture<Optional<Vote>> acquireDirectly(Claim claim) {
    long askedAt = System.nanoTime();
    return scripts
        .runDirectly(claim.name(), acquiring(claim, 0))
        .thenApply(
            outcome ->
                outcome
                    .filter(given -> number(given.answer().list(), 0) != RESTARTED)
                    .map(given -> vote(claim, given, askedAt)));
  }

  private LuaScript.Call acquiring(Claim claim, int round) {
    ServerHistory history = scripts.historyOf(claim.name());
    return call(
        claim,
        "acquire",
        claim.id(),
        ttl,
        settings.owner(),
        round,
        quarantine,
        history.durableRun(),
        history.settledTenure());
  }

  private Vote vote(Claim claim, ScriptRunner.Outcome outcome, long askedAt) {
    if (!outcome.confirmed()) {
      return new Vote.Unsure(scripts.whyUnconfirmed());
    }
    noteCopy(claim, outcome.answer(), askedAt);
    List<?> reply = outcome.answer().list();
    long verdict = number(reply, 0);
    if (verdict == GRANTED) {
      return scripts.historyOf(claim.name()).clockJumpedWithin(settings.restartQuarantine())
          ? new Vote.Unsure("the clock of " + link + " has jumped, which may have ended a lease")
          : new Vote.Granted(number(reply, 1), number(reply, 2), number(reply, 3));
    }
    if (verdict == BUSY) {
      return new Vote.Taken(
          new String((byte[]) reply.get(2), ISO_8859_1), Duration.ofMillis(number(reply, 1) + 1));
    }
    return new Vote.Unsure(
        verdict == RESTARTED
            ? link + " has just restarted, and may have lost a held lock"
            : link + " has just taken over, and the lock may still be held on the old master");
  }

  /**
   * A renewal that a replica lacks still counts for a while, so that the death of a replica ends no
   * lease. If that replica was promoted, its copy of the lease keeps rivals out for the same time.
   */
  boolean renew(Claim claim) throws StoreException {
    long askedAt = System.nanoTime();
    ScriptRunner.Outcome outcome = scripts.run(claim.name(), call(claim, "renew", claim.id(), ttl));
    boolean renewed = outcome.answer().isYes();
    if (outcome.confirmed()) {
      noteCopy(claim, outcome.answer(), askedAt);
    } else if (renewed && !copyOf(claim).covers(askedAt)) {
      throw scripts.unconfirmed();
    }
    return renewed;
  }

  private void noteCopy(Claim claim, Answer confirmed, long askedAt) {
    Answer.Replication state = confirmed.replication();
    if (state != null) {
      Duration cover = state.live() > 0 ? settings.ttl().plus(Replicas.GRACE) : Duration.ZERO;
      copyOf(claim).coversUntil = askedAt + cover.toNanos();
    }
  }

  private static LeaseCopy copyOf(Claim claim) {
    return claim.state(LeaseCopy.class, LeaseCopy::new);
  }

  /**
   * The replicas' copy of a lease. It outlasts every renewal that begins before {@code
   * coversUntil}.
   */
  private static final class LeaseCopy {
    volatile long coversUntil = System.nanoTime() - Replicas.GRACE.toNanos();

    boolean covers(long renewalBeganAt) {
      return coversUntil - renewalBeganAt > 0;
    }
  }

  boolean hold(Claim claim, Duration time) throws StoreException {
    return succeeds(claim, "hold", claim.id(), time.toMillis());
  }

  boolean release(Claim claim) throws StoreException {
    return succeeds(claim, "release", claim.id()) || link.resends();
  }

  CompletableFuture<Optional<Boolean>> releaseDirectly(Claim claim) {
    return scripts
        .runDirectly(claim.name(), call(claim, "release", claim.id()))
        .thenCompose(
            outcome ->
                outcome.isPresent() && !outcome.get().confirmed()
                    ? CompletableFuture.failedFuture(scripts.unconfirmed())
                    : CompletableFuture.completedFuture(
                        outcome.map(given -> given.answer().isYes())));
  }

  boolean revoke(String name, long token) throws StoreException {
    return scripts.runConfirmed(name, LuaScript.LOCK.call(keys.of(name), "revoke", token)).isYes();
  }

  void revokeShare(String name, long token) throws StoreException {
    var unused =
        scripts.runConfirmed(name, LuaScript.SHARES.call(keys.ofShared(name), "revoke", token));
  }

  /** Gives a Redlock vote its token and raises the counter to it, if the key is still ours. */
  boolean confirm(Claim claim, long token) throws StoreException {
    return succeeds(claim, "confirm", claim.id(), token);
  }

  /** Takes back a Redlock vote of this round or an earlier one. */
  boolean undo(Claim claim, int round) throws StoreException {
    return succeeds(claim, "undo", claim.id(), round);
  }

  /** Copies a grant that a Redlock quorum has just confirmed, if the key is free here. */
  boolean join(Claim claim, int round, long token, long holdMillis) throws StoreException {
    return succeeds(claim, "join", claim.id(), ttl, settings.owner(), round, token, holdMillis);
  }

  List<LockInfo> grantsOf(String name) throws StoreException {
    return RedisListing.describe(name, scripts.runConfirmed(name, RedisListing.find(keys, name)));
  }

  Records records() {
    return new RedisRecords(link, keys, scripts);
  }

  RedisListing listing() {
    return new RedisListing(link, keys);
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

  private boolean succeeds(Claim claim, Object... arguments) throws StoreException {
    return scripts.runConfirmed(claim.name(), call(claim, arguments)).isYes();
  }

  private LuaScript.Call call(Claim claim, Object... arguments) {
    return claim.sharing().mode() == LockInfo.Mode.SHARED
        ? LuaScript.SHARES.call(keys.ofShared(claim.name()), arguments)
        : LuaScript.LOCK.call(keys.of(claim.name()), arguments);
  }
}
