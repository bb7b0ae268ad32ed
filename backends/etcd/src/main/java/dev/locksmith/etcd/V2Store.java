package dev.locksmith.etcd;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.etcd.V2Keys.Node;
import dev.locksmith.http.GrantValue;
import dev.locksmith.http.GrantValue.State;
import dev.locksmith.http.HttpRecords;
import dev.locksmith.http.Layout;
import dev.locksmith.http.TokenFloor;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Locks on etcd's v2 API. It has no transactions, so a lock is one key, whose ttl is the longer of
 * the lease and what is left of the timed hold.
 */
final class V2Store implements BlockingStore {
  private static final Attempt CHANGED =
      Attempt.undecided("the lock's key keeps changing", Duration.ofMillis(2));
  private static final Attempt BEGUN =
      Attempt.undecided("another client has begun to take the lock", Duration.ofMillis(50));
  private static final Attempt JUMPED =
      Attempt.undecided("etcd's clock has just jumped ahead", Duration.ofMillis(500));

  /** When a claim's timed hold ends, on this host's monotonic clock. */
  private static final class Hold {
    volatile long endsAt = System.nanoTime();
  }

  private record Lock(Node node, GrantValue grant) {
    long token() {
      return grant.tokenBase() + node.created();
    }

    boolean isOf(Claim claim) {
      return grant.claim().equals(claim.id());
    }
  }

  private final V2Keys keys;
  private final Layout layout;
  private final String owner;
  private final Duration ttl;

  /** The longest lease that a holder is known or likely to have, in milliseconds. */
  private final AtomicLong longestTtl;

  private V2Store(V2Keys keys, Layout layout, StoreSettings settings) {
    this.keys = keys;
    this.layout = layout;
    owner = settings.owner();
    ttl = Duration.ofSeconds(V3Keys.wholeSeconds(settings.ttl()));
    longestTtl = new AtomicLong(settings.restartQuarantine().toMillis());
  }

  static V2Store open(V2Keys keys, Layout layout, StoreSettings settings) throws StoreException {
    floorOf(keys.get(layout.floor()));
    return new V2Store(keys, layout, settings);
  }

  @Override
  public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    Lock lock = read(claim.name());
    if (lock == null) {
      if (keys.jumps.mayHaveCutShort(Duration.ofMillis(longestTtl.get()))) {
        return JUMPED;
      }
      GrantValue bare = new GrantValue(claim.id(), owner, State.HELD, 0, 0, ttl.toMillis(), 0, 0);
      Node node = keys.create(layout.lock(claim.name()), bare.value(), ttl);
      return node == null ? CHANGED : complete(new Lock(node, bare));
    }
    if (!lock.isOf(claim) || lock.grant.state() != State.HELD) {
      longestTtl.accumulateAndGet(lock.grant.ttl(), Math::max);
      // A key without a token may come from a request that its caller has long given up on.
      return lock.grant.tokenBase() == 0 ? BEGUN : Attempt.busyFor(ttl);
    }
    if (lock.grant.tokenBase() == 0) {
      return complete(lock);
    }
    return keys.refresh(lock.node, lifeOf(claim)) ? Attempt.granted(lock.token()) : CHANGED;
  }

  /**
   * Gives a token to a key that was made without one. The floor is read while the key is ours, so
   * no earlier grant can have had a higher floor.
   */
  private Attempt complete(Lock bare) throws StoreException {
    Node node = keys.get(layout.floor());
    TokenFloor stored = floorOf(node);
    TokenFloor floor = stored.keptUp(bare.node.created(), bare.node.now());
    if (!floor.equals(stored)) {
      Node raised =
          node == null
              ? keys.create(layout.floor(), floor.value(), null)
              : keys.replace(node, floor.value(), null);
      floor = floorOf(raised != null ? raised : keys.get(layout.floor()));
    }
    GrantValue grant =
        new GrantValue(
            bare.grant.claim(),
            owner,
            State.HELD,
            floor.base(),
            bare.node.now(),
            ttl.toMillis(),
            0,
            0);
    Node granted = keys.replace(bare.node, grant.value(), ttl);
    return granted == null ? CHANGED : Attempt.granted(new Lock(granted, grant).token());
  }

  @Override
  public boolean renew(Claim claim, long token) throws StoreException {
    Lock own = heldBy(claim);
    return own != null && confirmed(keys.refresh(own.node, lifeOf(claim)));
  }

  @Override
  public boolean hold(Claim claim, long token, Duration time) throws StoreException {
    Lock own = heldBy(claim);
    if (own == null) {
      return false;
    }
    // The end is noted before the write. A renewal that missed it compares with the key's old
    // value, and so cannot shorten the ttl after the write.
    claim.state(Hold.class, Hold::new).endsAt = System.nanoTime() + time.toNanos();
    // That needs a new value, even if the same hold is set twice within a second.
    long from = Math.max(own.node.now(), own.grant.holdFrom() + 1);
    return confirmed(rewrite(own, own.grant.withHold(from, time), lifeOf(claim)));
  }

  @Override
  public boolean release(Claim claim) throws StoreException {
    Lock own = read(claim.name());
    if (own == null || !own.isOf(claim) || own.grant.state() == State.RELEASED) {
      return false;
    }
    Duration left = own.grant.holdFor() == 0 ? Duration.ZERO : holdLeft(claim);
    return confirmed(
        left.compareTo(Duration.ZERO) > 0
            ? rewrite(own, own.grant.in(State.RELEASED), left)
            : keys.delete(own.node));
  }

  @Override
  public void revoke(String name, long token) throws StoreException {
    Lock lock = read(name);
    if (lock == null || lock.token() != token) {
      return;
    }
    if (lock.grant.state() == State.RELEASED) {
      confirmed(keys.delete(lock.node));
    } else if (lock.grant.state() == State.HELD) {
      // Under a hold the key does not show when the lease ends, so it gets one whole ttl.
      GrantValue revoked = lock.grant.in(State.REVOKED).withHold(0, Duration.ZERO);
      confirmed(rewrite(lock, revoked, Duration.ofMillis(lock.grant.ttl())));
    }
  }

  @Override
  public List<LockInfo> grantsOf(String name) throws StoreException {
    Lock lock = read(name);
    return lock == null ? List.of() : List.of(describe(lock));
  }

  /** This API reads a directory whole or not at all. */
  @Override
  public Page<LockInfo> list(String prefix, @Nullable String cursor) throws StoreException {
    List<LockInfo> taken = new ArrayList<>();
    for (Node node : keys.children(layout.locks())) {
      if (layout.nameOf(node.key()).startsWith(prefix)) {
        taken.add(describe(lockOf(node)));
      }
    }
    return Page.last(taken);
  }

  @Override
  public Watch watch(String name, Runnable changed) throws StoreException {
    return keys.watch(layout.lock(name), changed);
  }

  @Override
  public Records records() {
    return new HttpRecords(new V2RecordKeys(keys, layout.records()));
  }

  @Override
  public List<Finding> inspect() {
    return List.of(
        Finding.caution(
            "etcd's v2 API times locks by its members' wall clocks, so a clock that jumps or runs"
                + " ahead frees a held lock early.",
            "Keep the members' clocks in step, or move all clients to etcd:// (v3)."));
  }

  @Override
  public Duration ttl() {
    return ttl;
  }

  @Override
  public void close() {
    keys.close();
  }

  private LockInfo describe(Lock lock) {
    long now = lock.node.now();
    GrantValue grant = lock.grant;
    String name = layout.nameOf(lock.node.key());
    return grant.describe(name, lock.token(), grant.since() == 0 ? 0 : now, grant.holdLeft(now));
  }

  private @Nullable Lock read(String name) throws StoreException {
    Node node = keys.get(layout.lock(name));
    return node == null ? null : lockOf(node);
  }

  private @Nullable Lock heldBy(Claim claim) throws StoreException {
    Lock lock = read(claim.name());
    return lock != null && lock.isOf(claim) && lock.grant.state() == State.HELD ? lock : null;
  }

  private boolean rewrite(Lock lock, GrantValue grant, Duration life) throws StoreException {
    return keys.replace(lock.node, grant.value(), life) != null;
  }

  private Duration lifeOf(Claim claim) {
    Duration hold = holdLeft(claim);
    return hold.compareTo(ttl) > 0 ? hold : ttl;
  }

  private static Duration holdLeft(Claim claim) {
    return Duration.ofNanos(claim.state(Hold.class, Hold::new).endsAt - System.nanoTime());
  }

  /** A failed comparison may be the claim's own doing, so only another read gives the answer. */
  private static boolean confirmed(boolean written) throws StoreException {
    if (!written) {
      throw StoreException.outage("the lock's key in etcd keeps changing", null);
    }
    return true;
  }

  private static Lock lockOf(Node node) throws StoreException {
    return new Lock(node, GrantValue.parse(node.key(), node.value()));
  }

  private static TokenFloor floorOf(@Nullable Node node) throws StoreException {
    return node == null ? TokenFloor.NONE : TokenFloor.parse(node.key(), node.value());
  }
}
