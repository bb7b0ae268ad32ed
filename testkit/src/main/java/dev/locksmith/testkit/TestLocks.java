package dev.locksmith.testkit;

import dev.locksmith.Locks;
import dev.locksmith.spi.AsyncStore;
import java.util.UUID;

/**
 * Locks in memory for one unit test, with faults that take effect at once. No two of these share a
 * lock or a job.
 *
 * <pre>{@code
 * try (TestLocks store = TestLocks.create()) {
 *   Lease lease = store.locks().lock("billing").acquire();
 *   store.loseLeases("billing");
 *   assertFalse(lease.isHeld());
 * }
 * }</pre>
 */
public final class TestLocks implements AutoCloseable {
  private final String prefix = "test-" + UUID.randomUUID() + "/";
  private final SwitchedStore.Switches switches = new SwitchedStore.Switches();
  private final Locks locks = connect("test");
  private final Locks rival = connect("rival");

  private TestLocks() {}

  /** Starts with every lock free. */
  public static TestLocks create() {
    return new TestLocks();
  }

  private Locks connect(String owner) {
    return Locks.builder(
            settings ->
                new SwitchedStore((AsyncStore) Stores.asProvided("memory:", settings), switches))
        .prefix(prefix)
        .owner(owner)
        .build();
  }

  /** Returns the client to give to the code under test. */
  public Locks locks() {
    return locks;
  }

  /** Returns a second client, with which a test can play another host. */
  public Locks rival() {
    return rival;
  }

  /**
   * Ends every lease on the lock, as if its holder had stalled past its ttl. On return none is held
   * and others may take the lock, unless it has a timed hold. Actions given to {@code onLost}, and
   * the interrupt of a running task, follow on a thread of the library.
   *
   * @throws IllegalStateException if nobody holds the lock
   */
  public void loseLeases(String name) {
    if (!switches.loseGrantsOf(prefix + name)) {
      throw new IllegalStateException("nobody holds that lock");
    }
  }

  /**
   * Makes the store unavailable until {@link #restore}. A call that does not wait throws {@link
   * dev.locksmith.LockUnavailableException} at once, where a real store would be given 5 s. One
   * that waits goes on waiting. Leases last until their ttl is over.
   */
  public void makeUnavailable() {
    switches.setAvailable(false);
  }

  /** Makes the store available again. */
  public void restore() {
    switches.setAvailable(true);
  }

  @Override
  public void close() {
    restore();
    locks.close();
    rival.close();
  }
}
