package dev.locksmith.sim;

import java.util.EnumSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** True time and all chance. Everything that happens follows from the seed. */
public final class World {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1_000 * MILLI;

  private record Event(long at, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }

  public final SplittableRandom random;
  final Set<Schedule> seen = EnumSet.noneOf(Schedule.class);

  /** Whether the network and the log misbehave by themselves, beside the planned faults. */
  boolean stormy;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final boolean traced = Boolean.getBoolean("sim.trace");
  private long now;
  private long order;

  World(long seed) {
    random = new SplittableRandom(seed);
  }

  long now() {
    return now;
  }

  /** Changes with every event, so two runs that agree on it have taken the same course. */
  long fingerprint() {
    return order * 31 + random.nextLong();
  }

  void at(long time, Runnable action) {
    events.add(new Event(Math.max(time, now), order++, action));
  }

  void after(long nanos, Runnable action) {
    at(now + nanos, action);
  }

  void runFor(long nanos) {
    long end = now + nanos;
    while (!events.isEmpty() && events.peek().at() <= end) {
      Event event = events.remove();
      now = event.at();
      event.action().run();
    }
    now = end;
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** Picks a time with each order of magnitude between the bounds equally likely. */
  long between(long least, long most) {
    return (long) (least * Math.pow((double) most / least, random.nextDouble()));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void saw(Schedule schedule, boolean happened) {
    if (happened) {
      seen.add(schedule);
    }
  }

  void trace(Supplier<String> line) {
    if (traced) {
      System.out.printf("%10.4f %s%n", now / 1e9, line.get());
    }
  }
}
