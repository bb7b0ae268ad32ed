package dev.locksmith.dist;

import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The wrapper on ZooKeeper. */
class ZooKeeperRunIT {
  @AutoClose final StoreServer server = StoreServer.start("zookeeper");

  @Test
  void wrappersLoseNoUpdate() throws Exception {
    CounterRace.run("zookeeper://" + server.address(), 3, 3);
  }
}
