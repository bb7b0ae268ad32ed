package dev.locksmith.recordlocks;

import static dev.locksmith.recordlocks.SimulatedRecords.SECOND;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Sharing;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One seed's run of the production store, in one thread. Clients take steps as the engine would,
 * and while one's request is on its way, others act and time passes.
 */
final class RecordLockWorld {
  private static final int CLIENTS = 3;
  private static final int ACTIONS = 70;
  private static final long TTL = 4 * SECOND;

  /** Two names in the pruner's first slice, which every sweep here starts with. */
  private static final List<String> NAMES =
      IntStream.range(0, 200)
          .mapToObj(i -> "job" + i)
          .filter(name -> RecordLocks.keyOf(name).text().startsWith("lock/0"))
          .limit(2)
          .toList();

  final SimulatedRecords records;
  int grants;
  int busyAnswers;

  private final Random random;
  private final ClientHost host;
  private final BlockingStore store;
  private final List<SimulatedClaim> claims = new ArrayList<>();
  private final SimulatedClaim[] current = new SimulatedClaim[CLIENTS];
  private final boolean[] inAStep = new boolean[CLIENTS];
  private final long mostLateness;
  private final int names;
  private int depth;
  private int actions;

  RecordLockWorld(long seed) throws StoreException {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    records = new SimulatedRecords(random);
    records.coarseClock = random.nextInt(4) > 0;
    records.versionsAreContent = random.nextBoolean();
    names = 1 + random.nextInt(2);
    mostLateness = 4 * (records.clockError().toNanos() / 1000 + 1);
    Random first =
        new Random(0) {
          @Override
          public int nextInt(int bound) {
            return 0;
          }
        };
    host =
        new ClientHost(
            () -> records.now * 1000,
            (time, sent) -> Long.MAX_VALUE,
            first,
            Runnable::run,
            Duration.ZERO);
    store = RecordLocks.on(records, "store").open(new StoreSettings(micros(TTL), "owner"), host);
  }

  void run() throws StoreException {
    records.faultRate = random.nextInt(4) * 0.15;
    records.meanwhile =
        () -> {
          while (depth < 3 && actions < ACTIONS && random.nextInt(8) == 0) {
            act();
          }
        };
    while (actions < ACTIONS) {
      act();
    }
    records.faultRate = 0;
    records.meanwhile = () -> {};
    checkThatAllCanBeFreed();
  }

  private void act() {
    actions++;
    depth++;
    try {
      switch (random.nextInt(16)) {
        case 0 -> records.now += random.nextLong(SECOND);
        case 1 -> approachAnEnd();
        case 2 -> records.now += random.nextInt(4) > 0 ? random.nextLong(2 * TTL) : 4000 * SECOND;
        case 3, 4 -> records.landALateWrite();
        case 5 -> pruneOrRevoke();
        default -> stepOf(random.nextInt(CLIENTS));
      }
    } catch (StoreException outage) {
      check(!outage.isRefusal(), "a refusal: " + outage.getMessage());
    } finally {
      depth--;
    }
  }

  /** A clock's error matters only just before a promise ends. */
  private void approachAnEnd() {
    long end = claims.stream().mapToLong(SimulatedClaim::promisedUntil).max().orElse(0);
    records.now = Math.max(records.now, end - random.nextLong(SECOND / 4));
  }

  private void pruneOrRevoke() throws StoreException {
    if (random.nextBoolean() || claims.isEmpty()) {
      LockRecords locks = new LockRecords(records, "store", host);
      new LockRecordPruner(locks, new ConditionProof(records, "store"))
          .recordCreated(locks.readClock());
      return;
    }
    SimulatedClaim claim = claims.get(random.nextInt(claims.size()));
    if (claim.token > 0) {
      claim.revoked = true;
      store.revoke(claim.name(), claim.token);
      claim.holdMayLastUntil = Math.min(claim.holdMayLastUntil, records.now);
    }
  }

  private void stepOf(int client) throws StoreException {
    if (inAStep[client]) {
      return;
    }
    if (current[client] == null || random.nextInt(30) == 0) {
      // The client starts, or has crashed and left its claim behind.
      Sharing sharing = random.nextInt(3) == 0 ? Sharing.SHARED : Sharing.EXCLUSIVE;
      current[client] =
          new SimulatedClaim(NAMES.get(random.nextInt(names)), "c" + claims.size(), sharing);
      claims.add(current[client]);
    }
    SimulatedClaim claim = current[client];
    inAStep[client] = true;
    try {
      if (claim.releasing || random.nextInt(5) == 0) {
        release(claim);
        current[client] = null;
      } else if (claim.token == 0) {
        acquire(claim);
      } else if (random.nextInt(3) == 0) {
        renew(claim);
      } else {
        hold(claim, random.nextLong(5 * TTL));
        if (random.nextBoolean()) {
          hold(claim, 0);
        }
      }
    } finally {
      inAStep[client] = false;
    }
  }

  private void acquire(SimulatedClaim claim) throws StoreException {
    long sent = records.now;
    long before = claim.leaseMayLastUntil;
    int writes = records.writes;
    boolean willWait = random.nextInt(4) == 0;
    claim.leaseMayLastUntil = Long.MAX_VALUE;
    Attempt attempt;
    try {
      attempt = store.acquire(claim, willWait);
    } finally {
      claim.leaseMayLastUntil =
          records.writes == writes ? before : records.now + TTL + mostLateness;
    }
    if (attempt instanceof Attempt.Granted granted && records.now - sent < TTL / 2) {
      checkGrant(claim, granted.token());
      claim.token = granted.token();
      claim.leasePromisedUntil = sent + TTL;
    } else if (attempt instanceof Attempt.Busy && !willWait) {
      busyAnswers++;
      check(
          claims.stream()
              .filter(claim::excludes)
              .anyMatch(other -> Math.max(other.leaseMayLastUntil, other.holdMayLastUntil) > sent),
          "a free lock was called busy");
    }
  }

  private void checkGrant(SimulatedClaim claim, long token) {
    grants++;
    for (SimulatedClaim other : claims) {
      if (claim.excludes(other)) {
        check(other.promisedUntil() <= records.now, "two holders at once");
        check(other.token < token, "a token did not rise");
      }
    }
  }

  private void renew(SimulatedClaim claim) throws StoreException {
    long sent = records.now;
    claim.leaseMayLastUntil = Long.MAX_VALUE;
    try {
      boolean renewed = store.renew(claim, claim.token);
      if (records.now < claim.leasePromisedUntil) {
        check(renewed || claim.revoked, "a lease was lost before its deadline");
        claim.leasePromisedUntil = renewed ? sent + TTL : claim.leasePromisedUntil;
      }
    } finally {
      claim.leaseMayLastUntil = records.now + TTL + mostLateness;
    }
  }

  private void hold(SimulatedClaim claim, long time) throws StoreException {
    long sent = records.now;
    long before = claim.holdMayLastUntil;
    claim.holdMayLastUntil = Long.MAX_VALUE;
    claim.holdPromisedUntil = 0;
    boolean held = false;
    try {
      held = store.hold(claim, claim.token, micros(time));
      claim.holdPromisedUntil = held ? sent + time : 0;
    } finally {
      long end = records.now + (time == 0 ? 0 : time + mostLateness);
      claim.holdMayLastUntil = held ? end : Math.max(before, end);
    }
  }

  private void release(SimulatedClaim claim) throws StoreException {
    long deadline = claim.leasePromisedUntil;
    claim.releasing = true;
    claim.leasePromisedUntil = 0;
    boolean held = store.release(claim);
    check(held || records.now >= deadline, "a release denied a lease that stood");
    claim.leaseMayLastUntil = Math.min(claim.leaseMayLastUntil, records.now);
  }

  private void checkThatAllCanBeFreed() throws StoreException {
    for (SimulatedClaim claim : claims) {
      release(claim);
    }
    for (String name : NAMES) {
      for (LockInfo grant : store.grantsOf(name)) {
        store.revoke(name, grant.token());
      }
    }
    claims.forEach(claim -> claim.revoked = true);
    records.now += 5 * TTL + mostLateness;
    for (String name : NAMES) {
      SimulatedClaim last = new SimulatedClaim(name, "last", Sharing.EXCLUSIVE);
      Attempt attempt = store.acquire(last, false);
      check(attempt instanceof Attempt.Granted, "a lock was stranded");
      long token = ((Attempt.Granted) attempt).token();
      checkGrant(last, token);
      while (records.landALateWrite()) {
        check(store.renew(last, token), "a late write ended a lease");
      }
    }
  }

  private static Duration micros(long time) {
    return Duration.of(time, ChronoUnit.MICROS);
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
