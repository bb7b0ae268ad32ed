package dev.locksmith.shedlock;

import dev.locksmith.Locks;
import java.util.Objects;
import java.util.Optional;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.jspecify.annotations.Nullable;

/**
 * Gives ShedLock its locks from any Locksmith backend.
 *
 * <pre>{@code
 * @Bean
 * LockProvider lockProvider(Locks locks) {
 *   return new LocksmithLockProvider(locks);
 * }
 * }</pre>
 *
 * <p>{@code lockAtMostFor} and {@code lockAtLeastFor} mean what they do in ShedLock. A task keeps
 * others out until it ends or {@code lockAtMostFor} does, through outages and crashes too.
 */
public final class LocksmithLockProvider implements ExtensibleLockProvider {
  private final Locks locks;
  private final @Nullable LockProvider old;

  /** Uses the connection, and never closes it. */
  public LocksmithLockProvider(Locks locks) {
    this(locks, null);
  }

  private LocksmithLockProvider(Locks locks, @Nullable LockProvider old) {
    this.locks = Objects.requireNonNull(locks);
    this.old = old;
  }

  /**
   * Returns a provider whose tasks also take the lock of the same name from the old provider, and
   * so exclude instances that still use only that one. A provider that has an old one keeps it.
   */
  public LocksmithLockProvider alsoTaking(LockProvider old) {
    return this.old == null ? new LocksmithLockProvider(locks, Objects.requireNonNull(old)) : this;
  }

  /**
   * Makes one attempt, and gives an empty result only if the lock is taken.
   *
   * @throws dev.locksmith.LockUnavailableException if the store did not answer
   */
  @Override
  public Optional<SimpleLock> lock(LockConfiguration terms) {
    return TaskGrant.tryAcquire(locks, terms).flatMap(grant -> withOldLock(grant, terms));
  }

  /** The old lock comes second, since giving it back would leave it taken for lockAtLeastFor. */
  private Optional<SimpleLock> withOldLock(TaskGrant grant, LockConfiguration terms) {
    if (old == null) {
      return Optional.of(new TaskLock(grant));
    }
    Optional<SimpleLock> second = Optional.empty();
    try {
      second = old.lock(terms);
    } finally {
      if (second.isEmpty()) {
        grant.giveBack();
      }
    }
    return second.map(lock -> new PairedLock(new TaskLock(grant), lock));
  }
}
