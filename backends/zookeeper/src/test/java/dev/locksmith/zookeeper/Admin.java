package dev.locksmith.zookeeper;

import static org.awaitility.Awaitility.await;

import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.time.Duration;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** A way into the store behind the backend's back. */
final class Admin {
  private Admin() {}

  static ZooKeeper connect(StoreServer server) throws IOException {
    ZooKeeper zk = new ZooKeeper(server.address(), 10_000, event -> {});
    await().atMost(Duration.ofMinutes(1)).until(() -> zk.getState().isConnected());
    return zk;
  }

  static String pathOf(String root, String name) {
    return new Tree(() -> null, root, ZooDefs.Ids.OPEN_ACL_UNSAFE).lock(name);
  }
}
