package dev.locksmith.spring.rows;

import dev.locksmith.support.Causes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.support.StorageBasedLockProvider;

/** One of ShedLock's providers, which here refuses a row only if somebody has it. */
final class RowProvider implements LockProvider {
  /** Stands for a row that no old instance can have. */
  static final SimpleLock NO_ROW =
      new SimpleLock() {
        @Override
        public void unlock() {}

        @Override
        public Optional<SimpleLock> extend(Duration lockAtMostFor, Duration lockAtLeastFor) {
          return Optional.of(this);
        }
      };

  /** That of the column in ShedLock's instructions, which some widen. */
  private static final int USUAL_LONGEST_NAME = 64;

  private static final String VALUE_TOO_LONG = "22001";

  private final LockProvider provider;
  private final AtomicInteger shortestRefused = new AtomicInteger(Integer.MAX_VALUE);

  RowProvider(LockProvider provider) {
    this.provider = provider;
  }

  /**
   * A provider counts {@code lockAtLeastFor} from the last extension or from the take, by its kind
   * of clock. So a row that can be extended has none, and is shortened in place of its unlock.
   */
  Optional<SimpleLock> lock(RowTerms terms) {
    Duration atLeast = terms.extensible() ? Duration.ZERO : terms.atLeast();
    return lock(new LockConfiguration(ClockProvider.now(), terms.name(), terms.atMost(), atLeast));
  }

  @Override
  public Optional<SimpleLock> lock(LockConfiguration terms) {
    int length = terms.getName().codePointCount(0, terms.getName().length());
    if (length >= shortestRefused.get()) {
      return Optional.of(NO_ROW);
    }
    try {
      return provider.lock(terms).or(() -> lockIfDeleted(terms));
    } catch (RuntimeException failure) {
      if (length <= USUAL_LONGEST_NAME || !isTooLong(failure)) {
        throw failure;
      }
      shortestRefused.accumulateAndGet(length, Math::min);
      return Optional.of(NO_ROW);
    }
  }

  /** Such a provider remembers which rows exist, and would call a deleted one taken for ever. */
  private Optional<SimpleLock> lockIfDeleted(LockConfiguration terms) {
    if (provider instanceof StorageBasedLockProvider remembering) {
      remembering.clearCache();
      return provider.lock(terms);
    }
    return Optional.empty();
  }

  private static boolean isTooLong(RuntimeException failure) {
    return Causes.chain(failure).stream()
        .anyMatch(
            cause -> cause instanceof SQLException sql && VALUE_TOO_LONG.equals(sql.getSQLState()));
  }
}
