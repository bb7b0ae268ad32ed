package dev.locksmith.zookeeper;

import dev.locksmith.Locks;
import java.util.List;
import java.util.function.Supplier;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;

/** Locks on ZooKeeper through an application's own client. */
public final class ZooKeeperLocks {
  private ZooKeeperLocks() {}

  /**
   * Starts a connection that keeps its locks under {@code /locksmith}, open to every client. It
   * never closes the client. Its ttl is raised to the client's session timeout.
   *
   * @param client gives the application's current handle, which is another after a session expires
   */
  public static Locks.Builder builder(Supplier<ZooKeeper> client) {
    return builder(client, "/locksmith", ZooDefs.Ids.OPEN_ACL_UNSAFE);
  }

  /** Does the same under another path, with this ACL on every node that it makes. */
  public static Locks.Builder builder(Supplier<ZooKeeper> client, String root, List<ACL> acl) {
    Tree tree = new Tree(client::get, root, acl);
    return Locks.builder(settings -> ZooKeeperStore.open(tree, settings));
  }
}
