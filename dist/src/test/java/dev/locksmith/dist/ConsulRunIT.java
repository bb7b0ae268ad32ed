package dev.locksmith.dist;

import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The wrapper on Consul. */
class ConsulRunIT {
  @AutoClose final StoreServer server = StoreServer.start("consul");

  @Test
  void wrappersLoseNoUpdate() throws Exception {
    CounterRace.run("consul://" + server.address(), 3, 3);
  }
}
