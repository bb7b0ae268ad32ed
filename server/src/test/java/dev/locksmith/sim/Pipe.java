package dev.locksmith.sim;

import static dev.locksmith.sim.World.MILLI;
import static dev.locksmith.sim.World.SECOND;

import java.util.function.LongSupplier;

/** One direction of a TCP connection: in order, but late by any amount. */
final class Pipe {
  private final World world;
  private final Actor receiver;
  private final LongSupplier blockedUntil;
  private long lastArrival;

  Pipe(World world, Actor receiver, LongSupplier blockedUntil) {
    this.world = world;
    this.receiver = receiver;
    this.blockedUntil = blockedUntil;
  }

  void send(Runnable delivery) {
    long delay =
        world.stormy && world.chance(0.02)
            ? world.between(20 * MILLI, 4 * SECOND)
            : world.random.nextLong(MILLI / 10, 3 * MILLI);
    lastArrival = Math.max(lastArrival, Math.max(world.now(), blockedUntil.getAsLong()) + delay);
    world.at(lastArrival, () -> receiver.input(delivery));
  }
}
