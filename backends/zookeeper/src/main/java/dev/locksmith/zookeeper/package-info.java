/** Locks on ZooKeeper: by URI, or through {@link dev.locksmith.zookeeper.ZooKeeperLocks}. */
@NullMarked
package dev.locksmith.zookeeper;

import org.jspecify.annotations.NullMarked;
