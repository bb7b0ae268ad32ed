package dev.locksmith.dist;

import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.Test;

/** The wrapper on memcached. */
class MemcachedRunIT {
  /** Most of its time goes on the quarantine of the fresh server. */
  @Test
  void wrappersLoseNoUpdate() throws Exception {
    try (StoreServer memcached = StoreServer.start("memcached", "-M")) {
      CounterRace.run("memcached://" + memcached.address(), 4, 3);
    }
  }
}
