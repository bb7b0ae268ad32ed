package dev.locksmith.engine.acquire;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.engine.lease.HeldLease;
import dev.locksmith.engine.lease.Leases;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.lease.SetLease;
import dev.locksmith.engine.lease.TimedHolds;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.support.Causes;
import dev.locksmith.support.DerivedNames;
import java.util.List;

/**
 * Starts one client's calls to acquire, each as the kind of {@link Pending} that its terms need.
 */
public final class Acquirer {
  private final AsyncStore store;
  private final Timeline time;
  private final OpenClaims claims;
  private final NamePrefix prefix;
  private final Leases leases;

  public Acquirer(AsyncStore store, Timeline time, OpenClaims claims, NamePrefix prefix) {
    this.store = store;
    this.time = time;
    this.claims = claims;
    this.prefix = prefix;
    leases = new Leases(store, time, claims, prefix);
  }

  /**
   * Starts a call, or throws {@link IllegalStateException} if the client is closed.
   *
   * @param names in order, each once
   */
  public Pending<?> start(List<String> names, Terms terms, long waitNanos) {
    return names.size() == 1
        ? startOne(terms, waitNanos)
        : HoldAcquisition.start(
            time, wait -> startSet(names, terms, wait), terms.atLeast(), waitNanos);
  }

  private Pending<SetLease> startSet(List<String> names, Terms terms, long waitNanos) {
    claims.requireOpen();
    return new SetAcquisition(
            this::startOne, time, prefix.shown(terms.name()), names, terms, waitNanos)
        .start();
  }

  /** Like {@link #start}, for the one name in the terms. */
  public Pending<HeldLease> startOne(Terms terms, long waitNanos) {
    return HoldAcquisition.start(
        time,
        wait -> new Acquisition(store, time, claims, leases, terms, wait).start(),
        terms.atLeast(),
        waitNanos);
  }

  /** Words a call's failure, and says so if it may have left a timed hold. */
  public LockUnavailableException explain(Throwable failure, List<String> names, Terms terms) {
    for (String left : claims.leftovers().namesWithHolds()) {
      boolean ofPeriod = DerivedNames.isPeriodMarkerOf(terms.name(), left);
      if (ofPeriod || (names.contains(left) && !terms.atLeast().isZero())) {
        String hold = TimedHolds.mayStandOn(ofPeriod ? terms.name() : left);
        return new LockUnavailableException(
            Failures.describe(failure) + "; " + hold, Causes.unwrapped(failure));
      }
    }
    return Failures.unavailable(failure);
  }
}
