package dev.locksmith.jdbc;

import dev.locksmith.spi.Claim;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The rules for granting a lock whose last holder released it, without reading its row first.
 *
 * <p>The server's time in a recent answer stands in for that read. The row must not have been
 * granted since, and the statement must arrive within a step's timeout of it. So a statement that
 * arrives after its sender has tried again or given up grants nothing.
 */
final class Regrant {
  /** The assignments besides the claim and the token. They take the owner and the ttl. */
  static final String ASSIGNMENTS =
      "owner = ?, granted_at = {now}, lease_ends_at = {now} + ?, hold_ends_at = 0, revoked = FALSE";

  /**
   * The condition on the row, which takes {@link #recentTime} and the time of the latest write. A
   * lease that has only lapsed needs a read, since a step of the clock may have ended it.
   */
  static final String CONDITION =
      ("format = %s AND claim <> '%s' AND lease_ends_at = 0 AND hold_ends_at <= {now}"
              + " AND token <= ? AND token < {now} AND {now} < ?")
          .formatted(SqlLockTable.FORMAT, LockRow.READERS);

  /** An older answer would leave the statement too little of a step's timeout. */
  private static final long RECENT = Duration.ofSeconds(2).toNanos();

  private long serverTime;
  private long usableUntil = System.nanoTime();

  /** Notes the time in the answer to a statement that was sent at that {@code nanoTime}. */
  synchronized void observe(long time, long sentNanos) {
    // Answers overtake each other, so a lower time counts only once the higher one is old.
    if (time > serverTime || !hasRecentTime()) {
      serverTime = time;
      usableUntil = sentNanos + RECENT;
    }
  }

  synchronized long recentTime() {
    return serverTime;
  }

  /**
   * Says whether to try it for this attempt. Only a claim's first does, so that waiters write
   * nothing and an unknown outcome is followed by a read.
   */
  boolean isWorthTrying(Claim claim) {
    boolean first = !claim.state(AtomicBoolean.class, AtomicBoolean::new).getAndSet(true);
    return first && !RowKeys.isReader(claim) && hasRecentTime();
  }

  private synchronized boolean hasRecentTime() {
    return System.nanoTime() - usableUntil < 0;
  }
}
