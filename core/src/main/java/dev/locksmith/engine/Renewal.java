package dev.locksmith.engine;

import dev.locksmith.spi.Moment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the leases of one store session alive. They share a clock, and the oldest is renewed for
 * all, so a million cost no more than one. On most stores each lease is a session of its own.
 *
 * <p>Leases call it under their own monitors, so it calls them only outside its own.
 */
final class Renewal {
  private static final long LEAST_GAP = TimeUnit.MILLISECONDS.toNanos(10);

  final LeaseClock clock;

  private final Engine engine;
  private final Object session;
  private final Timeline.Alarm alarm;
  private final Map<Bid, HeldLease> leases = new LinkedHashMap<>();

  private int failures;
  private @Nullable Throwable lastFailure;

  /** The lease whose renewal the others are waiting for. */
  private @Nullable HeldLease envoy;

  Renewal(Engine engine, Object session, Moment since) {
    this.engine = engine;
    this.session = session;
    clock = new LeaseClock(engine.ttlNanos, since);
    alarm = engine.time.alarm(this::tick);
  }

  /** Counts a new grant as a renewal. Returns false if it must have a clock of its own. */
  synchronized boolean takesGrant(Object itsSession, Moment since) {
    return session.equals(itsSession) && clock.renewed(since, engine.time.nanoTime());
  }

  synchronized void add(Bid bid, HeldLease lease) {
    leases.put(bid, lease);
    if (leases.size() == 1) {
      planAt(clock.renewalDueAt());
    }
  }

  synchronized void remove(Bid bid) {
    HeldLease lease = leases.remove(bid);
    if (leases.isEmpty()) {
      envoy = null;
      alarm.cancel();
    } else if (lease != null && lease.equals(envoy)) {
      envoy = null;
      planAt(engine.time.nanoTime());
    }
  }

  synchronized void succeeded(Moment since) {
    long now = engine.time.nanoTime();
    if (clock.renewed(since, now)) {
      envoy = null;
      failures = 0;
      lastFailure = null;
      planAt(now + Math.max(clock.renewalDueAt() - now, LEAST_GAP));
    }
  }

  synchronized void failed(Throwable failure) {
    lastFailure = failure;
    long pause = Backoff.pauseNanos(engine.time.random(), failures++);
    planAt(engine.time.nanoTime() + Math.min(pause, engine.ttlNanos / 20));
  }

  synchronized String whyItLapsed() {
    return "it was not renewed in time: " + Failures.describe(lastFailure);
  }

  private void tick() {
    HeldLease asked = null;
    List<HeldLease> lapsed = List.of();
    synchronized (this) {
      long now = engine.time.nanoTime();
      if (now - clock.deadline() >= 0) {
        lapsed = List.copyOf(leases.values());
      } else if (!leases.isEmpty()) {
        asked = leases.values().iterator().next();
        envoy = asked;
        // A renewal that hangs on a dead connection must not keep the next from starting.
        planAt(now + engine.ttlNanos / 6);
      }
    }
    lapsed.forEach(HeldLease::releaseIfOver);
    if (asked != null) {
      asked.wake();
    }
  }

  private void planAt(long renewAt) {
    if (!leases.isEmpty()) {
      long deadline = clock.deadline();
      alarm.setAt(renewAt - deadline < 0 ? renewAt : deadline);
    }
  }
}
