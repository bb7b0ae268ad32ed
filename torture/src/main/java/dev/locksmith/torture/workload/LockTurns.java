package dev.locksmith.torture.workload;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockInfo.Mode;
import dev.locksmith.LockLostException;
import dev.locksmith.Locks;
import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.History;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** The turns that one client takes at locks. */
public final class LockTurns {
  /** The name for which all clients wait, all the time. */
  public static final String HOT = "hot";

  /** How the names start that clients evict. Holds on all others must last. */
  public static final String EVICTABLE = "evictable";

  private static final Duration WAIT = Duration.ofSeconds(3);

  /** Outlasts the 10 s in which a store that has forgotten it grants nothing. */
  private static final Duration LONG_HOLD = Duration.ofSeconds(15);

  /** A close that returns sooner has had the store's answer: it waits 2 s for that. */
  private static final long PROMPT_CLOSE = TimeUnit.MILLISECONDS.toNanos(1_900);

  private final Locks locks;
  private final String client;
  private final WorkOrder order;
  private final Random random;
  private final Mode readers;

  LockTurns(Locks locks, String client, WorkOrder order, Random random) {
    this.locks = locks;
    this.client = client;
    this.order = order;
    this.random = random;
    readers = shares(locks) ? Mode.SHARED : Mode.EXCLUSIVE;
  }

  private static boolean shares(Locks locks) {
    try {
      return locks.sharedLock(HOT) != null;
    } catch (UnsupportedOperationException e) {
      return false;
    }
  }

  /** Waits for a contended lock of any mode, and keeps it for a moment. */
  void takeQuickly() throws InterruptedException {
    Duration moment = upTo(order.pause().dividedBy(3));
    switch (random.nextInt(8)) {
      case 0, 1 -> take(readers, List.of(HOT), Duration.ZERO, WAIT, moment);
      case 2 ->
          take(
              Mode.PERMIT,
              List.of("pool"),
              Duration.ZERO,
              WAIT,
              upTo(order.pause().multipliedBy(4)));
      case 3 -> take(Mode.EXCLUSIVE, List.of("warm", HOT), Duration.ZERO, WAIT, moment);
      case 4 -> take(Mode.EXCLUSIVE, List.of("warm"), Duration.ZERO, WAIT, moment);
      default -> take(Mode.EXCLUSIVE, List.of(HOT), Duration.ZERO, WAIT, moment);
    }
  }

  /** Tries once for a lease or a timed hold that is long enough to span a fault, or evicts one. */
  void takeSlowly() throws InterruptedException {
    Mode mode = random.nextInt(4) == 0 ? readers : Mode.EXCLUSIVE;
    Duration lease = upTo(order.period().multipliedBy(random.nextInt(4) == 0 ? 3 : 1));
    Duration hold =
        order.forgets() && random.nextBoolean() ? LONG_HOLD : upTo(order.period().multipliedBy(2));
    switch (random.nextInt(10)) {
      case 0 -> evict(passing(EVICTABLE, 1));
      case 1 -> take(mode, List.of(passing(EVICTABLE, 1)), hold, Duration.ZERO, lease);
      case 2, 3, 4 ->
          take(mode, List.of(passing("timed", 2)), hold, Duration.ZERO, upTo(order.pause()));
      case 5 -> take(Mode.PERMIT, List.of(passing("pool", 1)), Duration.ZERO, Duration.ZERO, lease);
      case 6 ->
          take(
              Mode.EXCLUSIVE,
              List.of(passing("slow", 2), passing("spare", 1)),
              Duration.ZERO,
              Duration.ZERO,
              lease);
      default -> take(mode, List.of(passing("slow", 2)), Duration.ZERO, Duration.ZERO, lease);
    }
  }

  /** Waits for a lock that is always taken, so that a holder who is struck has a rival at hand. */
  void takeChair() throws InterruptedException {
    take(
        Mode.EXCLUSIVE,
        List.of("chair"),
        Duration.ZERO,
        order.period().multipliedBy(5),
        upTo(order.period().multipliedBy(2)));
  }

  /** Tries a name that no other call uses, and that is therefore never busy. */
  void takeOwn() throws InterruptedException {
    take(
        Mode.EXCLUSIVE,
        List.of("own-" + client),
        Duration.ZERO,
        Duration.ZERO,
        upTo(order.pause().multipliedBy(4)));
  }

  /**
   * Gives one of a few names that all clients use for a while. A call of unknown outcome excuses
   * every "busy" on its name for some time, so a name that was used for ever would prove little.
   */
  private String passing(String stem, int count) {
    long spell = System.nanoTime() / order.period().multipliedBy(10).toNanos();
    return stem + random.nextInt(count) + "-" + spell;
  }

  private Duration upTo(Duration longest) {
    return Duration.ofMillis(1 + random.nextLong(longest.toMillis()));
  }

  private void take(Mode mode, List<String> names, Duration hold, Duration wait, Duration kept)
      throws InterruptedException {
    DistributedLock lock = lockOf(mode, names).holdAtLeast(hold);
    CallLog call =
        new CallLog(client)
            .tell(Kind.ASKED, mode, String.join(",", names), hold.toMillis(), wait.toMillis());
    try {
      Optional<Lease> taken = wait.isZero() ? lock.tryAcquire() : lock.tryAcquire(wait);
      if (taken.isEmpty()) {
        call.tell(Kind.BUSY);
        return;
      }
      Lease lease = taken.get();
      call.tell(Kind.GRANTED, names.stream().map(lease::tokenOf).toArray());
      call.keep(lease, kept);
      long closingAt = System.nanoTime();
      lease.close();
      if (System.nanoTime() - closingAt < PROMPT_CLOSE) {
        call.tell(Kind.RELEASED);
      } else {
        call.tell(Kind.FAILED, "the release goes on");
      }
    } catch (LockException e) {
      call.tell(e instanceof LockLostException ? Kind.LOST : Kind.FAILED, e);
    }
  }

  private DistributedLock lockOf(Mode mode, List<String> names) {
    return switch (mode) {
      case EXCLUSIVE -> names.size() == 1 ? locks.lock(names.get(0)) : locks.lockAll(names);
      case SHARED -> locks.sharedLock(names.get(0));
      case PERMIT -> locks.semaphore(names.get(0), History.PERMITS);
    };
  }

  private void evict(String name) throws InterruptedException {
    CallLog call = new CallLog(client).tell(Kind.EVICTING, name);
    try {
      call.tell(Kind.EVICTED, locks.evict(name));
    } catch (LockException e) {
      call.tell(Kind.FAILED, e);
    }
  }
}
