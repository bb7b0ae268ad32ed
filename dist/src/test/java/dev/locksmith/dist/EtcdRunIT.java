package dev.locksmith.dist;

import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The wrapper on etcd. */
class EtcdRunIT {
  @AutoClose final StoreServer server = StoreServer.start("etcd");

  @Test
  void wrappersLoseNoUpdate() throws Exception {
    CounterRace.run("etcd://" + server.address(), 3, 3);
  }

  @Test
  void wrappersLoseNoUpdateOnTheV2Api() throws Exception {
    CounterRace.run("etcd2://" + server.address(), 3, 3);
  }
}
