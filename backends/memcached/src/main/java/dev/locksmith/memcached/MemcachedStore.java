package dev.locksmith.memcached;

import static dev.locksmith.memcached.Cache.number;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Locks on one memcached. Only {@code add} makes a lock's key and only {@code cas} changes it,
 * since {@code touch} and {@code delete} would not notice that it has changed hands.
 */
final class MemcachedStore implements BlockingStore {
  private static final String LOCK_PREFIX = "locksmith.lock.";
  private static final String TOKENS = "locksmith.tokens";
  private static final Duration QUARANTINE_POLL = Duration.ofMillis(250);
  private static final Duration TOKEN_POLL = Duration.ofMillis(20);
  private static final int KEYS_PER_ROUND_TRIP = 2000;

  /** Each page walks the whole cache, so pages are large. */
  private static final int KEYS_PER_PAGE = 100_000;

  /** memcached's uptime starts at 2 s, and its first second may be a short one. */
  private static final long UPTIME_LEAD = 3;

  /** The server reads a greater expiry as a Unix time. */
  private static final long LONGEST_RELATIVE_EXPIRY = Duration.ofDays(30).toSeconds();

  /** A lock's key as it was read, and the server's clock just after. */
  private record Reading(
      String key, @Nullable MemcachedGrant grant, long version, long now, long uptime) {}

  private final Cache cache;
  private final StoreSettings settings;

  /** The server's time at the latest reading. */
  private volatile long serverTime;

  private MemcachedStore(Cache cache, StoreSettings settings, long serverTime) {
    this.cache = cache;
    this.settings = settings;
    this.serverTime = serverTime;
  }

  static BlockingStore open(Cache cache, StoreSettings settings, boolean evictable)
      throws StoreException {
    try {
      MemcachedInspection.admit(cache, evictable);
      return new MemcachedStore(cache, settings.forForgetfulStore(), number(cache.stats(), "time"));
    } catch (StoreException | RuntimeException e) {
      cache.close();
      throw e;
    }
  }

  /**
   * Takes the key, draws a token, and stores that only if the key is still as it was taken. A token
   * drawn before the key was ours could be lower than that of a grant in between.
   */
  @Override
  public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    Reading reading = read(key(claim.name()));
    if (reading.grant() == null && !justRestarted(reading)) {
      long now = reading.now();
      MemcachedGrant pending =
          new MemcachedGrant(
              claim.id(), 0, now, leaseEnd(now), 0, false, claim.name(), settings.owner());
      try {
        cache.add(reading.key(), pending.encode(), expiry(pending, now));
      } catch (StoreException e) {
        throw Cache.explained(cache, e);
      }
      reading = read(reading.key());
    }
    if (justRestarted(reading)) {
      return Attempt.undecided(
          cache + " has just restarted, and may have lost a held lock", QUARANTINE_POLL);
    }
    MemcachedGrant grant = reading.grant();
    // A claim without a token may yet fail, as on a full server, and then nobody had the lock.
    if (grant == null || (grant.token() == 0 && !grant.id().equals(claim.id()))) {
      return Attempt.undecided("another client has begun to take the lock in " + cache, TOKEN_POLL);
    }
    if (!grant.isRenewableBy(claim.id(), reading.now())) {
      return grant.id().equals(claim.id())
          ? Attempt.undecided("an earlier try's key has yet to expire in " + cache, TOKEN_POLL)
          : Attempt.busy();
    }
    long token = grant.token() != 0 ? grant.token() : drawToken(reading.now());
    write(reading, grant.withToken(token).leasedUntil(leaseEnd(reading.now())));
    return Attempt.granted(token);
  }

  private boolean justRestarted(Reading reading) {
    return Duration.ofSeconds(reading.uptime()).compareTo(settings.restartQuarantine()) < 0;
  }

  /** All names share one counter, which starts from the clock when the server has lost it. */
  private long drawToken(long now) throws StoreException {
    OptionalLong token = cache.increment(TOKENS);
    if (token.isEmpty()) {
      cache.add(TOKENS, Long.toString(now * 1_000_000), 0);
      token = cache.increment(TOKENS);
    }
    return token.orElseThrow(this::changedMeanwhile);
  }

  @Override
  public boolean renew(Claim claim, long token) throws StoreException {
    Reading reading = read(key(claim.name()));
    MemcachedGrant grant = reading.grant();
    return grant != null
        && grant.isRenewableBy(claim.id(), reading.now())
        && write(reading, grant.leasedUntil(leaseEnd(reading.now())));
  }

  @Override
  public boolean hold(Claim claim, long token, Duration time) throws StoreException {
    Reading reading = read(key(claim.name()));
    MemcachedGrant grant = reading.grant();
    return grant != null
        && grant.isRenewableBy(claim.id(), reading.now())
        && write(reading, grant.heldUntil(MemcachedGrant.after(reading.now(), time)));
  }

  @Override
  public boolean release(Claim claim) throws StoreException {
    Reading reading = read(key(claim.name()));
    MemcachedGrant grant = reading.grant();
    // A write that landed late keeps the key for longer than its lease, so that is freed too.
    return grant != null
        && grant.isLeasedTo(claim.id(), 0)
        && write(reading, grant.leasedUntil(0))
        && grant.isLeasedTo(claim.id(), reading.now());
  }

  @Override
  public void revoke(String name, long token) throws StoreException {
    Reading reading = read(key(name));
    MemcachedGrant grant = reading.grant();
    if (grant != null && grant.token() == token && !grant.revoked()) {
      write(reading, grant.asRevoked());
    }
  }

  @Override
  public List<LockInfo> grantsOf(String name) throws StoreException {
    Reading reading = read(key(name));
    MemcachedGrant grant = reading.grant();
    return grant == null || grant.token() == 0 ? List.of() : List.of(grant.describe(reading.now()));
  }

  /** A key shows only the hash of its name, so every lock is read. The cursor is the last key. */
  @Override
  public Page<LockInfo> list(String prefix, @Nullable String cursor) throws StoreException {
    List<String> keys =
        cache.keys(LOCK_PREFIX).stream()
            .filter(key -> cursor == null || key.compareTo(cursor) > 0)
            .sorted()
            .limit(KEYS_PER_PAGE)
            .toList();
    List<MemcachedGrant> grants = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += KEYS_PER_ROUND_TRIP) {
      int to = Math.min(keys.size(), from + KEYS_PER_ROUND_TRIP);
      for (String value : cache.values(keys.subList(from, to))) {
        grants.add(MemcachedGrant.decode(value));
      }
    }
    long now = number(cache.stats(), "time");
    return new Page<>(
        grants.stream()
            .filter(grant -> grant.token() != 0 && grant.name().startsWith(prefix))
            .map(grant -> grant.describe(now))
            .toList(),
        keys.size() == KEYS_PER_PAGE ? keys.get(KEYS_PER_PAGE - 1) : null);
  }

  @Override
  public Records records() {
    return new MemcachedRecords(cache);
  }

  @Override
  public List<Finding> inspect() throws StoreException {
    return MemcachedInspection.inspect(cache);
  }

  @Override
  public Duration ttl() {
    return settings.ttl();
  }

  /** An expiry has 32 bits, and so ends in 2038. A day is left for the clock to move on. */
  @Override
  public Duration longestHold() {
    long seconds = Integer.MAX_VALUE - serverTime - Duration.ofDays(1).toSeconds();
    return Duration.ofSeconds(
        Math.max(LONGEST_RELATIVE_EXPIRY / 2, Math.min(seconds, LONGEST_HOLD.toSeconds())));
  }

  @Override
  public void close() {
    cache.close();
  }

  /** The clock is read last, so that a restart before the key was read shows in the uptime. */
  private Reading read(String key) throws StoreException {
    Cache.Item item = cache.get(key).orElse(null);
    Map<String, String> stats = cache.stats();
    long now = number(stats, "time");
    serverTime = now;
    long uptime = number(stats, "uptime") - UPTIME_LEAD;
    return item == null
        ? new Reading(key, null, 0, now, uptime)
        : new Reading(key, MemcachedGrant.decode(item.value()), item.version(), now, uptime);
  }

  /**
   * Stores the grant if its key has not changed since the reading, and returns true. Otherwise it
   * throws, so that the engine takes the step again.
   */
  private boolean write(Reading reading, MemcachedGrant grant) throws StoreException {
    int expiry = expiry(grant, reading.now());
    boolean written;
    try {
      written = cache.replace(reading.key(), reading.version(), grant.encode(), expiry);
    } catch (StoreException e) {
      // Even a value that has already expired needs room.
      written =
          expiry == Cache.EXPIRED
              && Cache.isFull(e)
              && cache.remove(reading.key(), reading.version());
      if (!written) {
        throw Cache.explained(cache, e);
      }
    }
    if (!written) {
      throw changedMeanwhile();
    }
    return true;
  }

  private StoreException changedMeanwhile() {
    return StoreException.outage("the lock's key in " + cache + " keeps changing", null);
  }

  private long leaseEnd(long now) {
    return MemcachedGrant.after(now, settings.ttl());
  }

  private static int expiry(MemcachedGrant grant, long now) {
    long left = grant.endsAt() - now;
    if (left <= 0) {
      return Cache.EXPIRED;
    }
    return Math.toIntExact(left <= LONGEST_RELATIVE_EXPIRY ? left : grant.endsAt());
  }

  /** A key may have neither spaces nor more than 250 bytes, and a name may. */
  static String key(String name) {
    return LOCK_PREFIX + Text.sha256(name);
  }
}
