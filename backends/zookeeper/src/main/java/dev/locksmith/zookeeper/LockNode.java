package dev.locksmith.zookeeper;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.NoNodeException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/**
 * One lock's children, as they were read.
 *
 * <p>Each claim has an ephemeral sequential node, {@code ID_SEQUENCE}, and the first may take the
 * lock. Beside it a holder keeps persistent timers, {@code .lease} and {@code .hold}, each running
 * from its last write. A timer changes only while its claim's node exists, and no name is ever used
 * again, so the first in the queue sees the timers of all before it at rest.
 *
 * <p>A lease lasts until its session has ended <em>and</em> its timer has run out. The session
 * alone would not do: a follower acknowledges a write before it tells the leader that the session
 * is alive, and a server may shorten the timeout. The timer alone would trust a wall clock.
 *
 * @param queue the paths of the claims' nodes, in order of arrival
 */
record LockNode(String path, List<String> queue, List<Timer> timers) {
  static final String LEASE = ".lease";
  static final String HOLD = ".hold";

  private static final int MOST_READS = 4;

  /** A lease or a timed hold. Times are the leader's, in milliseconds. */
  record Timer(String path, long token, long since, long endsAt, String owner) {
    /** Takes a {@code since} of 0 for the time at which the node is made. */
    static byte[] data(long token, long since, Duration time, String owner) {
      return Format.write(token, since, time.toMillis(), owner);
    }

    static Timer read(ZooKeeper zk, String path)
        throws KeeperException, InterruptedException, StoreException {
      Stat stat = new Stat();
      List<String> fields = Format.read(path, zk.getData(path, false, stat), 4);
      long since = Long.parseLong(fields.get(1));
      return new Timer(
          path,
          Long.parseLong(fields.get(0)),
          since == 0 ? stat.getCtime() : since,
          // One more, since the clock's readings are rounded down.
          stat.getMtime() + Long.parseLong(fields.get(2)) + 1,
          fields.get(3));
    }

    String claim() {
      return path.substring(0, path.lastIndexOf('.'));
    }

    boolean isLease() {
      return path.endsWith(LEASE);
    }
  }

  static LockNode read(ZooKeeper zk, String path)
      throws KeeperException, InterruptedException, StoreException {
    for (int reads = 1; ; reads++) {
      List<String> queue = new ArrayList<>();
      List<Timer> timers = new ArrayList<>();
      boolean whole = true;
      for (String child : Tree.children(zk, path)) {
        if (child.contains(".")) {
          try {
            timers.add(Timer.read(zk, path + "/" + child));
          } catch (NoNodeException released) {
            // Its holder may have left a timed hold, which this list of children lacks.
            whole = false;
          }
        } else {
          queue.add(path + "/" + child);
        }
      }
      if (whole || reads == MOST_READS) {
        queue.sort(Comparator.comparingInt(LockNode::sequence));
        return new LockNode(path, queue, timers);
      }
    }
  }

  /** Says whether a holder's session lives, which needs no clock. */
  boolean hasLiveHolder() {
    return timers.stream().anyMatch(this::isLive);
  }

  /** Returns the timers that keep the lock taken. All are of one grant. */
  List<Timer> running(long now) {
    return timers.stream().filter(timer -> isLive(timer) || timer.endsAt > now).toList();
  }

  Optional<LockInfo> describe(long now) {
    List<Timer> running = running(now);
    if (running.isEmpty()) {
      return Optional.empty();
    }
    Timer grant = running.get(0);
    long holdEndsAt =
        running.stream().filter(timer -> !timer.isLease()).mapToLong(Timer::endsAt).sum();
    return Optional.of(
        LockInfo.exclusive(
                Tree.nameOf(path),
                grant.owner,
                grant.token,
                Duration.ofMillis(now - grant.since),
                Duration.ofMillis(holdEndsAt - 1 - now))
            .withWaiters(queue.size() - (hasLiveHolder() ? 1 : 0)));
  }

  /** Removes the lock's nodes if nobody has or wants it. */
  void pruneIfIdle(ZooKeeper zk, long now) {
    if (queue.isEmpty() && running(now).isEmpty()) {
      timers.forEach(timer -> Tree.discard(zk, timer.path));
      Tree.discard(zk, path);
    }
  }

  private boolean isLive(Timer timer) {
    return timer.isLease() && queue.contains(timer.claim());
  }

  private static int sequence(String claim) {
    return Integer.parseInt(claim.substring(claim.lastIndexOf('_') + 1));
  }
}
