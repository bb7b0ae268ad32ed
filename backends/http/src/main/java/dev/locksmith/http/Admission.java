package dev.locksmith.http;

import dev.locksmith.http.LeasedKeys.Change;
import dev.locksmith.http.LeasedKeys.Delete;
import dev.locksmith.http.LeasedKeys.Entry;
import dev.locksmith.http.LeasedKeys.Expect;
import dev.locksmith.http.LeasedKeys.Put;
import dev.locksmith.http.LeasedKeys.Snapshot;
import dev.locksmith.http.LockKeys.Granted;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The acquire step: read the lock's keys, then write on condition that they are still so. */
final class Admission {
  /** Far more than the clocks of one store's servers differ by. */
  private static final Duration SURELY_OVERDUE = Duration.ofMinutes(1);

  private static final Attempt CHANGED =
      Attempt.undecided("the lock's keys keep changing", Duration.ofMillis(2));
  private static final Attempt RESTARTED =
      Attempt.undecided("the store has just started without its data", Duration.ofMillis(500));

  final Places places = new Places();
  private final LeasedKeys keys;
  private final Layout layout;
  private final StoreSettings settings;

  Admission(LeasedKeys keys, Layout layout, StoreSettings settings) {
    this.keys = keys;
    this.layout = layout;
    this.settings = settings;
  }

  Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    Ticket ticket = Ticket.of(claim);
    if (!ticket.lease.isEmpty() && !keys.keepAlive(ticket.lease)) {
      ticket.lease = "";
    }
    Snapshot snapshot = keys.read(layout.parts(claim.name()), layout.shared());
    LockKeys lock = new LockKeys(layout, claim.name(), snapshot);
    Granted own = lock.heldBy(claim);
    if (own != null) {
      places.leave(claim);
      return Attempt.granted(own.token());
    }
    if (lock.leasedBy(claim) != null) {
      // Evicted before the caller heard of the grant.
      withdraw(claim);
      return CHANGED;
    }
    if (isQuarantined(ticket, snapshot)) {
      return RESTARTED;
    }
    Entry place = snapshot.entries().get(placeOf(claim));
    Granted hold = lock.hold;
    boolean onHold = hold != null && !isOver(hold, ticket, snapshot.now());
    boolean taken = lock.holder != null || onHold;
    if (!taken && isFirst(place, lock)) {
      return grant(claim, lock);
    }
    if (willWait) {
      queue(claim, place);
      return Attempt.busyFor(keys.ttl());
    }
    if (taken) {
      withdraw(claim);
      return Attempt.busy();
    }
    // That waiter may have died, and then nobody would run the job.
    return Attempt.undecided("an earlier waiter has its turn", Duration.ofMillis(50));
  }

  /** Ends the claim's lease. That also fails any write of its own that is still on the way. */
  void withdraw(Claim claim) throws StoreException {
    places.leave(claim);
    Ticket ticket = Ticket.of(claim);
    if (!ticket.lease.isEmpty()) {
      keys.end(ticket.lease);
      ticket.lease = "";
    }
  }

  private boolean isOver(Granted hold, Ticket ticket, long now) {
    return ticket.hasOutwaited(hold.entry().modified(), hold.grant().holdFor())
        || (keys.tellsTime() && hold.grant().holdLeft(now).plus(SURELY_OVERDUE).isNegative());
  }

  private static boolean isFirst(@Nullable Entry place, LockKeys lock) {
    long joined = place == null ? Long.MAX_VALUE : place.created();
    return lock.queue.stream().noneMatch(other -> other.created() < joined);
  }

  private Attempt grant(Claim claim, LockKeys lock) throws StoreException {
    String holder = layout.holder(claim.name());
    List<Change> changes = new ArrayList<>(List.of(new Expect(holder, 0)));
    Granted endedHold = lock.hold;
    if (endedHold == null) {
      changes.add(new Expect(layout.hold(claim.name()), 0));
    } else {
      changes.addAll(List.of(endedHold.unchanged(), new Delete(endedHold.entry().key())));
    }
    long base = tokenBase(lock.snapshot, changes);
    long now = lock.snapshot.now();
    Grant grant =
        new Grant(
            claim.id(), settings.owner(), Grant.State.HELD, base, now, keys.ttl().toMillis(), 0, 0);
    changes.add(new Put(holder, grant.value(), leaseOf(claim)));
    if (keys.queues()) {
      changes.add(new Delete(placeOf(claim)));
    }
    long index = keys.commit(changes);
    if (index == 0) {
      return CHANGED;
    }
    places.leave(claim);
    return Attempt.granted(base + index);
  }

  /** Adds the changes that make this base the store's at the moment of the grant. */
  private long tokenBase(Snapshot snapshot, List<Change> changes) throws StoreException {
    Entry entry = snapshot.entries().get(layout.floor());
    TokenFloor stored =
        entry == null ? TokenFloor.NONE : TokenFloor.parse(entry.key(), entry.value());
    TokenFloor floor = stored.keptUp(snapshot.index(), snapshot.now());
    changes.add(new Expect(layout.floor(), entry == null ? 0 : entry.modified()));
    if (!floor.equals(stored)) {
      changes.add(new Put(layout.floor(), floor.value(), ""));
    }
    return floor.base();
  }

  private void queue(Claim claim, @Nullable Entry place) throws StoreException {
    if (place != null) {
      places.enter(claim, place.created());
    } else if (keys.queues()) {
      Put join = new Put(placeOf(claim), Format.stamped().toString(), leaseOf(claim));
      places.enter(claim, keys.commit(List.of(join)));
    }
  }

  /** A store that forgets and has no floor may have had holders a moment ago. */
  private boolean isQuarantined(Ticket ticket, Snapshot snapshot) throws StoreException {
    Entry mark = snapshot.entries().get(layout.quarantine());
    if (mark != null) {
      long millis = Format.checked(mark.key(), mark.value()).path("millis").asLong();
      return !ticket.hasOutwaited(mark.modified(), millis)
          || keys.commit(List.of(new Expect(mark.key(), mark.modified()), new Delete(mark.key())))
              == 0;
    }
    if (snapshot.entries().containsKey(layout.floor()) || !keys.forgets()) {
      return false;
    }
    Duration time = settings.restartQuarantine();
    String value = Format.stamped().put("millis", time.toMillis()).toString();
    keys.commit(
        List.of(
            new Expect(layout.floor(), 0),
            new Put(layout.floor(), TokenFloor.NONE.value(), ""),
            new Put(layout.quarantine(), value, keys.startTimer(time))));
    return true;
  }

  private String leaseOf(Claim claim) throws StoreException {
    Ticket ticket = Ticket.of(claim);
    if (ticket.lease.isEmpty()) {
      ticket.lease = keys.startLease();
    }
    return ticket.lease;
  }

  private String placeOf(Claim claim) {
    return layout.queue(claim.name()) + claim.id();
  }
}
