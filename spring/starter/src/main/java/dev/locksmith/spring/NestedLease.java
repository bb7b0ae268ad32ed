package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.spring.method.LockRequest;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The lease of a nested call whose names are a part of an outer set, or are spread over several
 * leases. A set's own token is its highest, which would be too high a fence for one of its names.
 */
final class NestedLease implements Lease {
  private final String name;
  private final Map<String, Lease> byName = new LinkedHashMap<>();
  private final List<Lease> leases;

  private NestedLease(LockRequest request, List<LockedCall> calls) {
    name = request.name();
    leases = calls.stream().map(call -> call.extraHold().lease).toList();
    for (LockedCall call : calls) {
      call.request.names().forEach(held -> byName.put(held, call.extraHold().lease));
    }
    byName.keySet().retainAll(request.names());
  }

  /** Returns the lease for the request, whose names the calls hold between them. */
  static Lease of(LockRequest request, List<LockedCall> calls) {
    LockedCall first = calls.get(0);
    return first.request.names().equals(request.names())
        ? first.extraHold().lease
        : new NestedLease(request, calls);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long token() {
    return byName.keySet().stream().mapToLong(this::tokenOf).max().orElseThrow();
  }

  @Override
  public long tokenOf(String name) {
    Lease lease = byName.get(name);
    if (lease == null) {
      throw new IllegalArgumentException("this lease is not for that name");
    }
    return lease.tokenOf(name);
  }

  @Override
  public boolean isHeld() {
    return leases.stream().allMatch(Lease::isHeld);
  }

  @Override
  public void checkHeld() {
    leases.forEach(Lease::checkHeld);
  }

  @Override
  public Duration remaining() {
    return leases.stream().map(Lease::remaining).min(Comparator.naturalOrder()).orElseThrow();
  }

  @Override
  public void onLost(Runnable action) {
    AtomicBoolean told = new AtomicBoolean();
    Runnable once =
        () -> {
          if (!told.getAndSet(true)) {
            action.run();
          }
        };
    leases.forEach(lease -> lease.onLost(once));
  }

  @Override
  public void holdFor(Duration time) {
    leases.forEach(lease -> lease.holdFor(time));
  }

  @Override
  public void close() {
    throw new UnsupportedOperationException("the methods that took these locks release them");
  }

  @Override
  public String toString() {
    return leases.toString();
  }
}
