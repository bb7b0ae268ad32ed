package dev.locksmith.sim;

import static dev.locksmith.sim.World.MILLI;
import static dev.locksmith.sim.World.SECOND;

import dev.locksmith.spi.Moment;
import java.util.ArrayList;
import java.util.List;

/** One life of a process: its own drifting clocks, its pauses, and its death. */
public final class Actor {
  private static final long WALL_EPOCH_MILLIS = 1_800_000_000_000L;

  public final World world;
  final String name;
  boolean alive = true;

  private final double rate;
  private final long offset;
  private final List<Runnable> inputWhilePaused = new ArrayList<>();
  private long wallSkewMillis;
  private long suspendedNanos;
  private boolean paused;
  private boolean suspended;
  private long resumesAt;

  Actor(World world, String name) {
    this.world = world;
    this.name = name;
    // Two clocks differ by up to 1%, hundreds of times what real ones do.
    rate = world.random.nextDouble(0.995, 1.005);
    offset = world.random.nextLong();
    wallSkewMillis = world.random.nextLong(-600_000, 600_000);
  }

  public long nanoTime() {
    return offset + (long) ((world.now() - suspendedNanos) * rate);
  }

  public Moment now() {
    return new Moment(nanoTime(), WALL_EPOCH_MILLIS + wallSkewMillis + world.now() / MILLI);
  }

  boolean isPaused() {
    return paused;
  }

  boolean isSuspended() {
    return suspended;
  }

  void stepWallClock(long millis) {
    wallSkewMillis += millis;
  }

  /** A suspension stops the monotonic clock too. */
  void pause(long nanos, boolean suspend) {
    if (paused) {
      return;
    }
    world.trace(() -> name + (suspend ? " is suspended for " : " pauses for ") + nanos / 1e9);
    paused = true;
    suspended = suspend;
    resumesAt = world.now() + nanos;
    world.at(
        resumesAt,
        () -> {
          suspendedNanos += suspend ? nanos : 0;
          paused = false;
          suspended = false;
          List<Runnable> input = List.copyOf(inputWhilePaused);
          inputWhilePaused.clear();
          input.forEach(this::input);
        });
  }

  /** Runs it now, or in order after the pause. */
  void input(Runnable action) {
    if (alive && paused) {
      inputWhilePaused.add(action);
    } else if (alive) {
      action.run();
    }
  }

  public void after(long nanos, Runnable action) {
    atLocalTime(nanoTime() + nanos, action);
  }

  /** Timers that fell due in a pause ring after the input that gathered, in any order. */
  public void atLocalTime(long nanos, Runnable action) {
    long delay = Math.min(nanos - nanoTime(), 100_000 * SECOND);
    world.after(
        (long) (delay / rate) + 2,
        () -> {
          if (alive && paused) {
            world.at(resumesAt + world.random.nextLong(MILLI), () -> atLocalTime(nanos, action));
          } else if (alive && nanos - nanoTime() > 0) {
            atLocalTime(nanos, action);
          } else if (alive) {
            action.run();
          }
        });
  }
}
