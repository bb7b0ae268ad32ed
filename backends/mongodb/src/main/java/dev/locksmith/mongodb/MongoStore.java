package dev.locksmith.mongodb;

import com.mongodb.MongoException;
import com.mongodb.client.model.Filters;
import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ReleaseListener;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** The storage steps on MongoDB. */
final class MongoStore implements BlockingStore {
  private static final int DUPLICATE_KEY = 11000;
  private static final int PAGE_DOCUMENTS = 2000;
  private static final long PRUNE_EVERY = TimeUnit.MINUTES.toNanos(1);
  private static final Attempt OVERTAKEN =
      Attempt.undecided("the lock's document keeps changing hands", Duration.ofMillis(4));
  private static final Attempt CUT_SHORT =
      Attempt.undecided(
          "MongoDB's clock has stepped forward over the last holder's lease",
          Duration.ofMillis(100));

  /** What a claim's earlier attempts found. */
  private static final class ClaimNotes {
    volatile boolean wasRefused;
    volatile boolean hasSpares;

    static ClaimNotes of(Claim claim) {
      return claim.state(ClaimNotes.class, ClaimNotes::new);
    }
  }

  private final Deployment deployment;
  private final StoreSettings settings;
  private final LockCollection locks;
  private final TokenCounters tokens;
  private final ReleaseListener releases;
  private final Records records;
  private final FrequentNames frequent = new FrequentNames();

  /** Pruning is due at the first release, so that short-lived processes do their share. */
  private final AtomicLong pruneAt = new AtomicLong(System.nanoTime());

  private MongoStore(Deployment deployment, StoreSettings settings) {
    this.deployment = deployment;
    this.settings = settings;
    locks = new LockCollection(deployment.locks(), settings);
    tokens = new TokenCounters(deployment.counters());
    records = new MongoRecords(deployment);
    releases = new ReleaseListener(new ReleaseStream(deployment.locks()));
  }

  /** Takes over the deployment, and closes it if it fails. */
  static MongoStore open(Deployment deployment, boolean evictable, StoreSettings settings)
      throws StoreException {
    try {
      return deployment.run(
          () -> {
            new MongoInspection(deployment).requireUsable(evictable);
            MongoStore store = new MongoStore(deployment, settings);
            store.readClock();
            return store;
          });
    } catch (StoreException | RuntimeException e) {
      deployment.close();
      throw e;
    }
  }

  private void readClock() {
    long sent = System.nanoTime();
    if (deployment.adminCommand("isMaster").get("localTime") instanceof Date time) {
      locks.observeClock(time.toInstant(), sent);
    }
  }

  @Override
  public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    return deployment.run(
        () -> {
          try {
            return attempt(claim, willWait);
          } catch (MongoException e) {
            if (e.getCode() == DUPLICATE_KEY) {
              return OVERTAKEN;
            }
            throw e;
          }
        });
  }

  private Attempt attempt(Claim claim, boolean willWait) throws StoreException {
    ClaimNotes notes = ClaimNotes.of(claim);
    // Even a write that changes nothing waits for the journal, so a waiter looks first.
    Optional<LockDocument> seen =
        willWait && notes.wasRefused ? locks.taken(claim.name()) : Optional.empty();
    LockDocument document = seen.isEmpty() ? locks.take(claim) : seen.get();
    if (document.hasExpired()) {
      return CUT_SHORT;
    }
    notes.wasRefused = !document.belongsTo(claim);
    if (notes.wasRefused) {
      return willWait && releases.ensureListening()
          ? Attempt.busyFor(document.remaining())
          : Attempt.busy();
    }
    boolean repeat = frequent.isRepeat(claim.name());
    // Only the answer to a write says that a majority has the document.
    if (seen.isEmpty() && document.isCompleteGrant()) {
      notes.hasSpares = document.hasSpares();
      return Attempt.granted(document.token());
    }
    return confirm(claim, document, repeat);
  }

  /**
   * The token is drawn while the document is ours, and counts only if it still is afterwards. So
   * every later holder draws later, and gets more.
   */
  private Attempt confirm(Claim claim, LockDocument taken, boolean repeat) throws StoreException {
    int spares = repeat && taken.token() == 0 ? TokenCounters.SPARES : 0;
    long token = taken.token() != 0 ? taken.token() : tokens.next(claim.name(), spares);
    ClaimNotes.of(claim).hasSpares = spares > 0 || taken.hasSpares();
    return locks.confirm(claim, taken, token, spares) ? Attempt.granted(token) : OVERTAKEN;
  }

  @Override
  public boolean renew(Claim claim, long token) throws StoreException {
    return deployment.run(() -> locks.renew(claim));
  }

  @Override
  public boolean hold(Claim claim, long token, Duration time) throws StoreException {
    return deployment.run(() -> locks.hold(claim, time));
  }

  @Override
  public boolean release(Claim claim) throws StoreException {
    boolean held = deployment.run(() -> locks.release(claim, ClaimNotes.of(claim).hasSpares));
    pruneIfDue();
    return held;
  }

  @Override
  public void revoke(String name, long token) throws StoreException {
    deployment.run(
        () -> {
          if (token == 0 && locks.taken(name).filter(lock -> lock.grant() == null).isPresent()) {
            throw StoreException.refusal(
                "a mongo-lock client holds the lock and would not notice an eviction: stop it, and"
                    + " then delete its document or let that expire",
                null);
          }
          locks.revoke(name, token);
          return true;
        });
  }

  @Override
  public List<LockInfo> grantsOf(String name) throws StoreException {
    return describe(Filters.eq(name), 1);
  }

  /** The cursor is the last name of the page before. */
  @Override
  public Page<LockInfo> list(String prefix, @Nullable String cursor) throws StoreException {
    List<LockInfo> grants = describe(NameRanges.startingWith(prefix, cursor), PAGE_DOCUMENTS);
    return grants.size() < PAGE_DOCUMENTS
        ? Page.last(grants)
        : new Page<>(grants, grants.get(PAGE_DOCUMENTS - 1).name());
  }

  private List<LockInfo> describe(Bson names, int most) throws StoreException {
    return deployment.run(
        () -> {
          deployment.requirePrimary();
          return locks.taken(names, most).stream().map(LockDocument::describe).toList();
        });
  }

  @Override
  public Records records() {
    return records;
  }

  @Override
  public List<Finding> inspect() throws StoreException {
    return deployment.run(new MongoInspection(deployment)::findings);
  }

  @Override
  public Watch watch(String name, Runnable changed) {
    return releases.watch(name, changed);
  }

  @Override
  public Duration ttl() {
    return settings.ttl();
  }

  @Override
  public void close() {
    releases.close();
    deployment.close();
  }

  private void pruneIfDue() {
    long now = System.nanoTime();
    long due = pruneAt.get();
    if (now - due >= 0 && pruneAt.compareAndSet(due, now + PRUNE_EVERY)) {
      try {
        locks.prune();
      } catch (MongoException e) {
        // The release has succeeded, and expired documents can wait for the next sweep.
      }
    }
  }
}
