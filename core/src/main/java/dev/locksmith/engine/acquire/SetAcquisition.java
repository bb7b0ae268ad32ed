package dev.locksmith.engine.acquire;

import dev.locksmith.engine.lease.HeldLease;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.lease.SetLease;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.Futures;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call to acquire a set of locks: each in turn, within one wait, keeping those that it has.
 * Unless it gets them all, it gives them all back.
 */
final class SetAcquisition implements Pending<SetLease> {
  private final CompletableFuture<Optional<SetLease>> result = new CompletableFuture<>();
  private final Timeline time;
  private final String shownName;
  private final List<String> names;
  private final Terms terms;
  private final long waitEndsAt;
  private final List<HeldLease> held = new ArrayList<>();
  private final Parts parts;

  SetAcquisition(
      Parts.Starter starter,
      Timeline time,
      String shownName,
      List<String> names,
      Terms terms,
      long waitNanos) {
    this.time = time;
    this.shownName = shownName;
    this.names = names;
    this.terms = terms;
    parts = new Parts(starter, time, result);
    waitEndsAt = time.nanoTime() + waitNanos;
  }

  SetAcquisition start() {
    takeNext();
    return this;
  }

  @Override
  public CompletableFuture<Optional<SetLease>> result() {
    return result;
  }

  @Override
  public CompletableFuture<?> abandon() {
    shutDown();
    return CompletableFuture.allOf(giveBack(), parts.abandon());
  }

  @Override
  public void shutDown() {
    if (result.completeExceptionally(OpenClaims.closedMeanwhile())) {
      var unused = giveBack();
      parts.shutDown();
    }
  }

  private void takeNext() {
    long waitNanos = Math.max(0, waitEndsAt - time.nanoTime());
    parts.run(Terms.plain(names.get(count()), terms.sharing()), waitNanos, this::took, this::end);
  }

  private void took(HeldLease lease) {
    List<HeldLease> all;
    synchronized (this) {
      held.add(lease);
      all = held.size() == names.size() ? List.copyOf(held) : null;
    }
    if (result.isDone()) {
      var unused = giveBack();
    } else if (all == null) {
      takeNext();
    } else if (all.stream().allMatch(HeldLease::isHeld)) {
      complete(new SetLease(time, shownName, all), all);
    } else {
      // One lapsed during the wait for another. Starting again keeps to the order.
      afterGivingBack(this::takeNext);
    }
  }

  private void complete(SetLease set, List<HeldLease> leases) {
    leases.forEach(lease -> lease.capFromNow(terms.atMost()));
    if (!result.complete(Optional.of(set))) {
      set.undo();
    }
  }

  /** Ends the call with the failure, or as "busy" if there is none. */
  private void end(@Nullable Throwable failure) {
    // The locks are given back first, or the caller's next attempt could take them for another's.
    if (failure == null) {
      afterGivingBack(() -> result.complete(Optional.empty()));
    } else {
      var unused = giveBack();
      result.completeExceptionally(Failures.unavailable(failure));
    }
  }

  private void afterGivingBack(Runnable action) {
    Futures.whenDoneOrAfter(time, Patience.RELEASE, giveBack(), action);
  }

  private CompletableFuture<?> giveBack() {
    SetLease given;
    synchronized (this) {
      given = new SetLease(time, shownName, List.copyOf(held));
      held.clear();
    }
    given.undo();
    return given.retired();
  }

  private synchronized int count() {
    return held.size();
  }
}
