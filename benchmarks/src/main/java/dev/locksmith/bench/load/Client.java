package dev.locksmith.bench.load;

/** One product's client, as an application would hold it. */
interface Client {
  /** Returns a lock for the use of one thread at a time. */
  Mutex mutex(String name) throws Exception;

  /** A lock with blocking calls. */
  interface Mutex {
    /** Waits for the lock. Closing the result returns when the store has the release. */
    AutoCloseable acquire() throws Exception;
  }
}
