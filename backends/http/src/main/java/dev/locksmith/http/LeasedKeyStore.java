package dev.locksmith.http;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.http.LeasedKeys.Change;
import dev.locksmith.http.LeasedKeys.Delete;
import dev.locksmith.http.LeasedKeys.Expect;
import dev.locksmith.http.LeasedKeys.Put;
import dev.locksmith.http.LeasedKeys.Snapshot;
import dev.locksmith.http.LockKeys.Granted;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Locks made of leased keys: the holder's under a lease that it renews, and a timed hold's under
 * one that nobody does. An idle lock has no keys.
 */
public final class LeasedKeyStore implements BlockingStore {
  private final LeasedKeys keys;
  private final Layout layout;
  private final Admission admission;

  private LeasedKeyStore(LeasedKeys keys, Layout layout, StoreSettings settings) {
    this.keys = keys;
    this.layout = layout;
    admission = new Admission(keys, layout, settings);
  }

  /** Checks that the namespace can be read, and is in a format that this release knows. */
  public static LeasedKeyStore open(LeasedKeys keys, Layout layout, StoreSettings settings)
      throws StoreException {
    for (LeasedKeys.Entry entry : keys.read(layout.shared()).entries().values()) {
      Format.checked(entry.key(), entry.value());
    }
    return new LeasedKeyStore(keys, layout, settings);
  }

  @Override
  public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    return admission.acquire(claim, willWait);
  }

  @Override
  public boolean renew(Claim claim, long token) throws StoreException {
    // A live lease does not prove that its key is there. The read also needs a quorum, which a
    // keep-alive does not; and a leader elected after it restarts the lease in full.
    Granted own = read(claim.name()).heldBy(claim);
    return own != null && keys.keepAlive(own.entry().lease());
  }

  @Override
  public boolean hold(Claim claim, long token, Duration time) throws StoreException {
    LockKeys lock = read(claim.name());
    Granted own = lock.heldBy(claim);
    if (own == null) {
      return false;
    }
    String key = layout.hold(claim.name());
    Granted earlier = lock.hold;
    List<Change> changes = new ArrayList<>(List.of(own.unchanged()));
    changes.add(earlier == null ? new Expect(key, 0) : earlier.unchanged());
    if (time.isZero()) {
      changes.add(new Delete(key));
    } else {
      Grant hold = own.grant().withTokenBase(token).withHold(lock.snapshot.now(), time);
      changes.add(new Put(key, hold.value(), keys.startTimer(time), earlier != null));
    }
    Ticket.of(claim).sight(commitOrFail(changes));
    if (earlier != null) {
      keys.end(earlier.entry().lease());
    }
    return true;
  }

  @Override
  public boolean release(Claim claim) throws StoreException {
    Ticket ticket = Ticket.of(claim);
    if (ticket.lease.isEmpty()) {
      admission.withdraw(claim);
      return false;
    }
    admission.places.leave(claim);
    LockKeys lock = read(claim.name());
    Granted hold = lock.hold;
    if (hold != null && ticket.hasOutwaited(hold.entry().modified(), hold.grant().holdFor())) {
      keys.end(hold.entry().lease());
    }
    admission.withdraw(claim);
    return lock.leasedBy(claim) != null;
  }

  @Override
  public void revoke(String name, long token) throws StoreException {
    LockKeys lock = read(name);
    Granted holder = lock.holder;
    if (holder != null && holder.token() == token && holder.grant().state() == Grant.State.HELD) {
      String revoked = holder.grant().in(Grant.State.REVOKED).value();
      commitOrFail(
          List.of(
              holder.unchanged(), new Put(holder.entry().key(), revoked, holder.entry().lease())));
      // Until the mark was in place, the holder could still set a hold.
      lock = read(name);
    }
    Granted hold = lock.hold;
    if (hold != null && LockKeys.holdToken(hold) == token) {
      keys.end(hold.entry().lease());
    }
  }

  @Override
  public Optional<LockInfo> find(String name) throws StoreException {
    return read(name).describe(keys.queues());
  }

  @Override
  public List<LockInfo> list() throws StoreException {
    Snapshot all = keys.read(layout.locks());
    List<LockInfo> taken = new ArrayList<>();
    for (String name : all.entries().keySet().stream().map(layout::nameOf).distinct().toList()) {
      new LockKeys(layout, name, all).describe(keys.queues()).ifPresent(taken::add);
    }
    return taken;
  }

  @Override
  public Watch watch(String name, Runnable changed) throws StoreException {
    return keys.watch(
        layout.parts(name),
        () -> admission.places.first(name).ifPresentOrElse(Claim::wake, changed));
  }

  @Override
  public List<Finding> inspect() throws StoreException {
    return keys.inspect();
  }

  @Override
  public Duration ttl() {
    return keys.ttl();
  }

  @Override
  public Duration longestHold() {
    return keys.longestHold();
  }

  @Override
  public void close() {
    keys.close();
  }

  private LockKeys read(String name) throws StoreException {
    return new LockKeys(layout, name, keys.read(layout.parts(name)));
  }

  private long commitOrFail(List<Change> changes) throws StoreException {
    long index = keys.commit(changes);
    if (index == 0) {
      throw StoreException.outage("the lock's keys keep changing", null);
    }
    return index;
  }
}
