package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.support.Daemons;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * A timed hold that keeps a lock taken, whatever becomes of its lease, under work that can no
 * longer be stopped. It never shortens the hold that the method itself asked for.
 */
final class ExtraHold {
  static final Duration FOR_A_COMMIT = Duration.ofMinutes(1);
  private static final Log LOG = LogFactory.getLog(ExtraHold.class);

  final Lease lease;
  private final Locks locks;
  private final LockRequest request;
  private int commits;
  private boolean placed;
  private long ownHoldEndsAt;

  ExtraHold(Locks locks, LockRequest request, Lease lease) {
    this.request = request;
    this.locks = locks;
    this.lease = lease;
  }

  Duration ttl() {
    return locks.ttl();
  }

  synchronized void commitBegins() {
    commits++;
  }

  /** Holds the lock for {@link #FOR_A_COMMIT} from now, unless every commit has ended. */
  synchronized void coverCommits() {
    if (commits > 0 && ownHold().compareTo(FOR_A_COMMIT) < 0) {
      // Set first, since a hold that fails may have been stored.
      placed = true;
      lease.holdFor(FOR_A_COMMIT);
    }
  }

  synchronized void commitEnded() {
    if (--commits > 0 || !placed) {
      return;
    }
    Duration own = ownHold();
    try {
      lease.holdFor(own);
      placed = false;
    } catch (LockException failure) {
      // A lease that still stands may be in use, and revoking it would end the method's own hold.
      if (!lease.isHeld() && own.isZero()) {
        Daemons.start("release", this::revoke);
      }
    }
  }

  /** Nothing else can end the hold of a lost lease. The token spares every other holder. */
  private void revoke() {
    try {
      for (String name : request.names()) {
        locks.revoke(name, lease.tokenOf(name));
      }
    } catch (LockException | IllegalStateException | InterruptedException e) {
      LOG.warn(lease + " may stay taken for a minute: " + e.getMessage());
    }
  }

  /** Holds the lock for at least a ttl from now. */
  synchronized void outlastClosing() {
    if (ownHold().compareTo(ttl()) < 0) {
      if (!placed) {
        lease.holdFor(ttl());
      }
      ownHoldEndsAt = System.nanoTime() + ttl().toNanos();
    }
  }

  /** Asks the store, since the method may have called {@link Lease#holdFor}. */
  private Duration ownHold() {
    if (!placed) {
      // The locks of a set all have the same hold, and permits may have names of their own.
      String name = request.names().get(0);
      List<LockInfo> grants = request.mode().permits() > 0 ? locks.list(name) : locks.holders(name);
      Duration left =
          grants.stream()
              .filter(grant -> grant.name().equals(name) && grant.token() == lease.tokenOf(name))
              .map(LockInfo::timedHold)
              .findAny()
              .orElse(Duration.ZERO);
      ownHoldEndsAt = System.nanoTime() + left.toNanos();
      return left;
    }
    return Duration.ofNanos(Math.max(0, ownHoldEndsAt - System.nanoTime()));
  }
}
