package dev.locksmith.engine.lease;

import dev.locksmith.engine.steps.EngineClaim;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Moment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns one client's grants into leases, and lets those of one session share a renewal. */
public final class Leases {
  private final AsyncStore store;
  private final Timeline time;
  private final OpenClaims claims;
  private final NamePrefix prefix;
  private volatile @Nullable Renewal latestRenewal;

  public Leases(AsyncStore store, Timeline time, OpenClaims claims, NamePrefix prefix) {
    this.store = store;
    this.time = time;
    this.claims = claims;
    this.prefix = prefix;
  }

  /**
   * Starts to renew a grant. The lease drives the claim from here on.
   *
   * @param since when the store's ttl began at the earliest
   * @param atMost the lease's cap, or null for none
   */
  public HeldLease start(EngineClaim claim, long token, Moment since, @Nullable Duration atMost) {
    Renewal renewal = renewalFor(claim, since);
    HeldLease lease =
        new HeldLease(
            store, time, claims, renewal, claim, prefix.shown(claim.name()), token, since);
    renewal.add(claim, lease);
    lease.capFromNow(atMost);
    claim.driveBy(lease);
    if (claims.isClosed()) {
      lease.shutDown();
    }
    return lease;
  }

  /** Two grants that race may each start one for the same session, which does no harm. */
  private Renewal renewalFor(EngineClaim claim, Moment since) {
    Object session = store.sessionOf(claim);
    Renewal renewal = latestRenewal;
    if (renewal == null || !renewal.takesGrant(session, since)) {
      renewal = new Renewal(time, store.ttl().toNanos(), session, since);
      latestRenewal = renewal;
    }
    return renewal;
  }
}
