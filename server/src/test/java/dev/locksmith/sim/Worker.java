package dev.locksmith.sim;

import static dev.locksmith.sim.World.MILLI;
import static dev.locksmith.sim.World.SECOND;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.spi.Sharing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A user of the public API: it takes a lock in some way, works, releases, and starts again. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Worker {
  final SimClient client;

  /** Whether it has had a lease from start to end since the cluster settled. */
  boolean progressed;

  private final Simulation simulation;
  private final World world;
  private final Checker checker;
  private final Actor actor;
  private final List<String> names;

  Worker(Simulation simulation, SimClient client, List<String> names) {
    this.simulation = simulation;
    this.client = client;
    this.names = names;
    world = simulation.world;
    checker = simulation.checker;
    actor = client.actor;
    rest();
  }

  private void rest() {
    actor.after(world.between(5 * MILLI, SECOND), this::acquire);
  }

  private void acquire() {
    if (simulation.phase == Simulation.Phase.SETTLING) {
      actor.after(SECOND, this::acquire);
    }
    if (progressed || simulation.phase == Simulation.Phase.SETTLING) {
      return;
    }
    boolean settled = simulation.phase == Simulation.Phase.SETTLED;
    String name = world.pick(names);
    Sharing sharing = world.chance(0.3) ? Sharing.EXCLUSIVE : simulation.sharings.get(name);
    long hold = world.stormy && world.chance(0.15) ? world.between(100 * MILLI, 6 * SECOND) : 0;
    DistributedLock lock = named(name, sharing).holdAtLeast(Duration.ofNanos(hold));
    long wait = world.chance(0.5) ? 0 : world.between(MILLI, 3 * SECOND);
    Checker.Call call = new Checker.Call(name);
    call.verdictDueFrom = world.now() + (long) (wait * 0.99);
    checker.calls.add(call);
    boolean forever = settled || world.chance(0.4);
    CompletableFuture<?> future =
        forever ? lock.acquireAsync() : lock.tryAcquireAsync(Duration.ofNanos(wait));
    if (world.stormy && world.chance(0.15)) {
      actor.after(world.between(MILLI / 2, 2 * SECOND), () -> future.cancel(true));
    }
    future.whenComplete(
        (result, failure) -> {
          checker.calls.remove(call);
          Object outcome = result instanceof Optional<?> optional ? optional.orElse(null) : result;
          if (outcome instanceof Lease lease) {
            world.trace(() -> actor.name + " has " + lease);
            checker.acquired(actor, lease, sharing, hold);
            work(lease, world.now() + world.between(MILLI, settled ? SECOND : 8 * SECOND), settled);
            return;
          }
          checker.require(failure != null || call.wasTaken, () -> "busy: nobody had " + name);
          checker.require(!settled, () -> "progress: " + actor.name + " failed with " + failure);
          rest();
        });
  }

  private DistributedLock named(String name, Sharing sharing) {
    return switch (sharing.mode()) {
      case EXCLUSIVE -> client.locks.lock(name);
      case SHARED -> client.locks.sharedLock(name);
      case PERMIT -> client.locks.semaphore(name, sharing.holders());
    };
  }

  private void work(Lease lease, long until, boolean settled) {
    checker.checkHolders(lease.name());
    if (world.now() < until) {
      actor.after(
          Math.min(until - world.now(), world.between(50 * MILLI, SECOND)),
          () -> work(lease, until, settled));
      return;
    }
    checker.require(!settled || lease.isHeld(), () -> "progress: " + lease + " was lost in calm");
    try {
      lease.close();
    } catch (LockLostException e) {
      world.trace(e::getMessage);
    }
    checker.finished(actor, lease.name());
    progressed = settled;
    rest();
  }
}
