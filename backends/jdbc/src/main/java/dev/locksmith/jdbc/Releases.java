package dev.locksmith.jdbc;

import dev.locksmith.spi.BlockingStore;

/** How waiters hear of releases. The defaults are those of a server that tells nobody. */
interface Releases {
  Releases UNHEARD = new Releases() {};

  /** Starts listening in the background if need be, and says whether that is in place. */
  default boolean listen() {
    return false;
  }

  default BlockingStore.Watch watch(String name, Runnable changed) {
    return () -> {};
  }

  default void close() {}
}
