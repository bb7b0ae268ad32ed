package dev.locksmith.jdbc;

import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.ReleaseListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Decides the acquire step.
 *
 * @param server how messages name the server
 */
record SqlAttempts(
    String server,
    SqlLockTable table,
    ReaderRows readers,
    Shortcuts shortcuts,
    Restarts restarts,
    ReleaseListener releases) {
  /** The next try reads who won, so "busy" is never inferred from a failed write. */
  private static final Attempt LOST_A_RACE =
      Attempt.undecided("rivals keep changing the lock's row", Duration.ofMillis(4));

  /** The holder of a lease that was cut short goes by its own clock, and may still be at work. */
  private static final Attempt CUT_SHORT =
      Attempt.undecided(
          "the database's clock has stepped forward over the last holder's lease",
          Duration.ofMillis(250));

  Attempt attempt(Connection connection, Claim claim, boolean willWait)
      throws SQLException, StoreException {
    try {
      OptionalLong token = shortcuts.regrant(connection, claim);
      return token.isPresent()
          ? Attempt.granted(token.getAsLong())
          : readAndGrant(connection, claim, willWait);
    } catch (SQLException e) {
      if (SqlErrors.isConflict(e)) {
        return LOST_A_RACE;
      }
      throw e;
    }
  }

  /** Reads first, so that waiters write nothing and never hold up the holder's renewals. */
  private Attempt readAndGrant(Connection connection, Claim claim, boolean willWait)
      throws SQLException, StoreException {
    SqlLockTable.Snapshot seen = table.read(connection, claim.name());
    restarts.requireSafeTtl(seen);
    LockRow row = seen.row();
    if (row != null && row.isRenewableBy(claim)) {
      return table.renew(connection, claim) ? Attempt.granted(row.token()) : LOST_A_RACE;
    }
    if (row != null && row.isTaken()) {
      return busy(row, willWait);
    }
    if (row != null && row.leaseEndsAt() > table.steadyTime()) {
      return CUT_SHORT;
    }
    if (RowKeys.isReader(claim)) {
      return share(connection, claim, seen, willWait);
    }
    Optional<LockRow> reader = firstReader(connection, row);
    if (reader.isPresent()) {
      return waitOrClear(connection, reader.get(), willWait);
    }
    if (restarts.mayHideAHolder(connection, seen)) {
      return Attempt.undecided(
          server + " has just started, and may have lost locks", Duration.ofMillis(500));
    }
    OptionalLong token = table.grant(connection, claim, seen);
    return token.isPresent() ? Attempt.granted(token.getAsLong()) : LOST_A_RACE;
  }

  private Attempt share(
      Connection connection, Claim claim, SqlLockTable.Snapshot seen, boolean willWait)
      throws SQLException, StoreException {
    boolean added = readers.add(connection, claim, seen);
    LockRow own = table.read(connection, RowKeys.of(claim)).row();
    if (own == null) {
      return LOST_A_RACE;
    }
    if (own.isRenewableBy(claim)) {
      return added || table.renew(connection, claim) ? Attempt.granted(own.token()) : LOST_A_RACE;
    }
    return waitOrClear(connection, own, willWait);
  }

  private Optional<LockRow> firstReader(Connection connection, @Nullable LockRow lock)
      throws SQLException {
    return lock != null && lock.isOfReaders()
        ? readers.first(connection, lock.name())
        : Optional.empty();
  }

  private Attempt waitOrClear(Connection connection, LockRow reader, boolean willWait)
      throws SQLException {
    if (reader.isTaken()) {
      return busy(reader, willWait);
    }
    long steadyTime = table.steadyTime();
    if (reader.leaseEndsAt() > steadyTime) {
      return CUT_SHORT;
    }
    readers.removeLapsed(connection, reader.name(), steadyTime);
    return LOST_A_RACE;
  }

  private Attempt busy(LockRow holder, boolean willWait) {
    return willWait && releases.ensureListening()
        ? Attempt.busyFor(holder.remaining())
        : Attempt.busy();
  }
}
