package dev.locksmith.memcached;

import dev.locksmith.Locks;
import net.rubyeye.xmemcached.MemcachedClient;

/** Locks on the XMemcached client that an application already has. */
public final class MemcachedLocks {
  private MemcachedLocks() {}

  /**
   * Starts a connection whose locks exclude those of a URI for the same server. It cannot list
   * locks, and closing it leaves the client open.
   *
   * @param client for exactly one server that does not evict, with no key provider that changes
   *     keys
   */
  public static Locks.Builder builder(MemcachedClient client) {
    return Locks.builder(
        settings -> MemcachedStore.open(new BorrowedCache(client), settings, false));
  }
}
