package dev.locksmith.recordlocks;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.LockInfo.Mode;
import dev.locksmith.recordlocks.LockRecords.Sighting;
import dev.locksmith.recordlocks.RecordedLock.Transition;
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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Each step reads a lock's record, applies {@link RecordedLock}'s rule, and writes the result. */
final class RecordLockStore implements BlockingStore {
  /** After so many conflicts in one step, the engine's pauses thin the crowd out. */
  private static final int MOST_WRITES = 6;

  private static final Attempt CONTENDED =
      Attempt.undecided("too many clients are changing the lock at once", Duration.ofMillis(100));

  /** What this client knows of one claim. Its acquires and releases run one at a time. */
  private static final class ClaimMemory {
    final WaiterPace pace = new WaiterPace();
    boolean hasAsked;
    boolean hasWritten;

    /**
     * An acquire failed after it had begun to write, and no write of the claim has landed since.
     */
    boolean mayYetLand;
  }

  private final LockRecords locks;
  private final StoreSettings settings;
  private final long longestPause;
  private final RecordLocks.Inspection inspection;
  private final Runnable closing;
  private final ConditionProof proof;
  private final LockRecordPruner pruner;
  private final ReaderTurns turns;

  /** Counts this client's releases by a hash of the name, so that its waiters read at once. */
  private final AtomicIntegerArray releases = new AtomicIntegerArray(256);

  RecordLockStore(
      LockRecords locks,
      StoreSettings settings,
      Duration longestPause,
      RecordLocks.Inspection inspection,
      Runnable closing) {
    this.locks = locks;
    this.settings = settings;
    this.longestPause = longestPause.toNanos();
    this.inspection = inspection;
    this.closing = closing;
    proof = new ConditionProof(locks.records(), locks.store());
    pruner = new LockRecordPruner(locks, proof);
    turns = new ReaderTurns(this::tryToApply, settings.ttl(), locks.host());
  }

  void connect() throws StoreException {
    proof.atConnect();
  }

  @Override
  public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    ClaimMemory memory = claim.state(ClaimMemory.class, ClaimMemory::new);
    int released = releases.get(counterOf(claim.name()));
    if (willWait && !memory.pace.isReadDue(released, nanoTime())) {
      return Attempt.busy();
    }
    memory.hasAsked = true;
    Function<Sighting, Transition<Attempt>> rule =
        seen -> {
          Transition<Attempt> step =
              seen.lock().acquire(claim.id(), claim.sharing().mode(), settings, seen.time());
          memory.hasWritten |= step.next() != null;
          if (step.answer() instanceof Attempt.Busy) {
            memory.pace.sawBusy(seen, released, nanoTime(), longestPause);
          }
          return step;
        };
    try {
      Attempt attempt = tryToApply(claim, rule).orElse(CONTENDED);
      memory.mayYetLand &= !(attempt instanceof Attempt.Granted);
      return attempt;
    } catch (StoreException | RuntimeException e) {
      memory.mayYetLand = memory.hasWritten;
      throw e;
    }
  }

  @Override
  public boolean renew(Claim claim, long token) throws StoreException {
    return apply(claim, seen -> seen.lock().renew(claim.id(), token, ttl(), seen.time()));
  }

  @Override
  public boolean hold(Claim claim, long token, Duration time) throws StoreException {
    return apply(claim, seen -> seen.lock().hold(claim.id(), token, time, seen.time()));
  }

  @Override
  public boolean release(Claim claim) throws StoreException {
    ClaimMemory memory = claim.state(ClaimMemory.class, ClaimMemory::new);
    if (memory.hasAsked && !memory.hasWritten) {
      return false;
    }
    // A later read may find the lease gone because this step's own write has ended it.
    AtomicBoolean held = new AtomicBoolean();
    apply(
        claim,
        seen -> {
          Transition<Boolean> step =
              seen.lock().release(claim.id(), memory.mayYetLand, seen.time());
          held.compareAndSet(false, step.answer());
          return step;
        });
    memory.mayYetLand = false;
    releases.incrementAndGet(counterOf(claim.name()));
    return held.get();
  }

  @Override
  public void revoke(String name, long token) throws StoreException {
    answerOf(name, tryToApply(name, seen -> seen.lock().revoke(token, seen.time())));
    releases.incrementAndGet(counterOf(name));
  }

  private boolean apply(Claim claim, Function<Sighting, Transition<Boolean>> rule)
      throws StoreException {
    return answerOf(claim.name(), tryToApply(claim, rule));
  }

  private boolean answerOf(String name, Optional<Boolean> answer) throws StoreException {
    if (answer.isEmpty()) {
      throw StoreException.outage(
          "%s: too many clients are changing lock %s at once"
              .formatted(locks.store(), Text.quoted(name)),
          null);
    }
    return answer.get();
  }

  private <T> Optional<T> tryToApply(Claim claim, Function<Sighting, Transition<T>> rule)
      throws StoreException {
    return claim.sharing().mode() == Mode.SHARED
        ? turns.inTurn(claim.name(), rule)
        : tryToApply(claim.name(), rule);
  }

  /** Gives no answer if other writers kept coming first. */
  private <T> Optional<T> tryToApply(String name, Function<Sighting, Transition<T>> rule)
      throws StoreException {
    long giveUpAt = nanoTime() + StoreSettings.STEP_TIMEOUT.toNanos();
    Sighting seen = locks.read(name);
    for (int writes = 0; ; writes++) {
      Transition<T> step = rule.apply(seen);
      RecordedLock next = step.next();
      if (next == null) {
        return Optional.of(step.answer());
      }
      if (writes == MOST_WRITES || (writes > 0 && nanoTime() - giveUpAt > 0)) {
        return Optional.empty();
      }
      proof.beforeWriting();
      if (locks.write(seen, next)) {
        if (seen.entry() == null) {
          pruner.recordCreated(seen.time());
        }
        return Optional.of(step.answer());
      }
      // A driver that resends can report a conflict with our own write, so only a read can tell.
      seen = locks.read(name);
      if (seen.lock().equals(next)) {
        return Optional.of(step.answer());
      }
    }
  }

  @Override
  public List<LockInfo> grantsOf(String name) throws StoreException {
    Sighting seen = locks.read(name);
    return seen.lock().describe(seen.time());
  }

  /** Keys are hashes, so this reads every lock's record, whatever the prefix. */
  @Override
  public Page<LockInfo> list(String prefix, @Nullable String cursor) throws StoreException {
    StoreTime time = locks.readClock();
    Page<Records.Entry> page = locks.records().list(LockRecordFormat.PREFIX, cursor);
    List<LockInfo> grants = new ArrayList<>();
    for (Records.Entry entry : page.items()) {
      if (LockRecordFormat.isLock(entry.key())) {
        RecordedLock lock = locks.decode(entry);
        if (lock.name().startsWith(prefix)) {
          grants.addAll(lock.describe(time));
        }
      }
    }
    return new Page<>(grants, page.next());
  }

  @Override
  public Records records() {
    return locks.records();
  }

  @Override
  public List<Finding> inspect() throws StoreException {
    proof.beforeWriting();
    List<Finding> findings = new ArrayList<>(inspection.findings());
    String consequence = ", so the records of old locks are never pruned";
    try {
      if (!proof.refusesWrongDeletion()) {
        findings.add(
            Finding.caution(
                locks.store() + " ignores the condition of a deletion" + consequence,
                "use a store that honours it, or delete old records while no client runs"));
      }
    } catch (StoreException e) {
      if (!e.isRefusal()) {
        throw e;
      }
      findings.add(Finding.caution(e.getMessage() + consequence, "allow deletions"));
    }
    return findings;
  }

  @Override
  public Duration ttl() {
    return settings.ttl();
  }

  @Override
  public Duration longestPause() {
    return Duration.ofNanos(longestPause);
  }

  @Override
  public Set<Mode> modes() {
    return Set.of(Mode.EXCLUSIVE, Mode.SHARED);
  }

  @Override
  public void close() {
    pruner.stop();
    closing.run();
  }

  private int counterOf(String name) {
    return Math.floorMod(name.hashCode(), releases.length());
  }

  private long nanoTime() {
    return locks.host().nanoTime().getAsLong();
  }
}
