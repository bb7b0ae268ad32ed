package dev.locksmith.spring.rows;

import dev.locksmith.spring.Locked;
import java.time.Duration;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.jspecify.annotations.Nullable;

/**
 * Where ShedLock's rows are. A row is whatever one of its providers keeps for a lock. An old
 * instance takes only the row, and a new one takes it while it holds the lock of the same name.
 */
public interface RowSource {
  /** Who has a row. */
  enum RowState {
    /** The caller. */
    OURS,
    /** An old instance, which has run the firing or is running it. */
    RAN_ON_OLD,
    /** An old instance, since before the firing. */
    HELD_BY_OLD,
    /** A new instance, which has let its lock go. Old instances skip, so the caller must not. */
    LEFT_BY_NEW
  }

  /**
   * What a try came to.
   *
   * @param row null unless the state is {@link RowState#OURS}
   */
  record RowAnswer(RowState state, @Nullable HeldRow row) {
    RowAnswer(RowState state) {
      this(state, null);
    }
  }

  /** Says whether a row can be extended, so that it need not be taken for a whole run at once. */
  boolean canExtend();

  /**
   * Tries once for the row of a {@link Locked} method.
   *
   * @param firingsAge how long ago an old instance may have taken the row for this same firing, or
   *     null for a call that need not know who has the row
   */
  RowAnswer take(RowTerms terms, @Nullable Duration firingsAge);

  /** Tries once for the row of a task that ShedLock itself runs. */
  Optional<SimpleLock> takeForTask(LockConfiguration terms);
}
