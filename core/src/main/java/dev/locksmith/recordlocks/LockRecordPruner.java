package dev.locksmith.recordlocks;

import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the records of locks that nobody has used for {@link RecordedLock#KEPT_FOR}.
 *
 * <p>Only new names make the store grow, so each one pays for a look at a few old records, and a
 * client that makes none never prunes. Each client starts at a random point, both in the keys and
 * in what it has paid, so that processes which take one lock and exit do their share too.
 */
final class LockRecordPruner {
  private static final System.Logger LOG = System.getLogger(LockRecordPruner.class.getName());

  private static final int LOOKS_PER_NEW_RECORD = 4;

  /** What a listing counts as, however little it finds. */
  private static final int LEAST_LOOKS = 32;

  /** The keys fall into slices by the first digit of their hash. */
  private static final int SLICES = 16;

  private final LockRecords locks;
  private final ConditionProof proof;
  private final AtomicLong looksDue;
  private final AtomicBoolean sweeping = new AtomicBoolean();
  private volatile boolean stopped;

  // Only the one sweep that is under way touches these.
  private int slice;
  private @Nullable String cursor;
  private boolean deletionIsProven;

  LockRecordPruner(LockRecords locks, ConditionProof proof) {
    this.locks = locks;
    this.proof = proof;
    looksDue = new AtomicLong(-locks.host().random().nextInt(LEAST_LOOKS));
    slice = locks.host().random().nextInt(SLICES);
  }

  void recordCreated(StoreTime time) {
    if (looksDue.addAndGet(LOOKS_PER_NEW_RECORD) > 0
        && !stopped
        && sweeping.compareAndSet(false, true)) {
      locks.host().background().execute(() -> sweep(time));
    }
  }

  void stop() {
    stopped = true;
  }

  private void sweep(StoreTime time) {
    try {
      looksDue.addAndGet(-LEAST_LOOKS);
      String prefix = LockRecordFormat.PREFIX + Integer.toHexString(slice);
      String from = cursor;
      // A cursor may expire, so one that has failed is not tried again.
      cursor = null;
      Page<Records.Entry> page = locks.records().list(prefix, from);
      looksDue.addAndGet(-Math.max(0, page.items().size() - LEAST_LOOKS));
      cursor = page.next();
      slice = cursor == null ? (slice + 1) % SLICES : slice;
      for (Records.Entry entry : page.items()) {
        if (!stopped && isDisused(entry, time) && mayDelete()) {
          deleteUnlessRefused(entry);
        }
      }
    } catch (StoreException | RuntimeException e) {
      LOG.log(System.Logger.Level.DEBUG, "old locks' records were not pruned", e);
    } finally {
      sweeping.set(false);
    }
  }

  /** A store may protect one record, which must not keep those behind it. */
  private void deleteUnlessRefused(Records.Entry entry) throws StoreException {
    try {
      locks.records().delete(entry);
    } catch (StoreException e) {
      if (!e.isRefusal()) {
        throw e;
      }
    }
  }

  private boolean isDisused(Records.Entry entry, StoreTime time) {
    try {
      return LockRecordFormat.isLock(entry.key()) && locks.decode(entry).mayBePruned(time);
    } catch (StoreException newerOrDamaged) {
      return false;
    }
  }

  /** A deletion that ignored its condition could remove a lock that has just been taken. */
  private boolean mayDelete() throws StoreException {
    deletionIsProven = deletionIsProven || proof.refusesWrongDeletion();
    if (!deletionIsProven) {
      stop();
    }
    return deletionIsProven;
  }
}
