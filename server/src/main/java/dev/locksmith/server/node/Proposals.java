package dev.locksmith.server.node;

import dev.locksmith.server.log.Change;
import dev.locksmith.server.log.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A leader's way into the log. One entry is in flight at a time and takes all that has gathered, so
 * changes commit in the order proposed, and an entry always starts after the requests it confirms.
 */
final class Proposals {
  /** Keeps an entry of the longest names within the log's buffer. */
  private static final int MOST_CHANGES_PER_ENTRY = 100;

  private record Pending(@Nullable Change change, Runnable then) {}

  private final Host host;
  private final long epoch;
  private final long clockAtStart;
  private final long startedAt;
  private final Queue<Pending> gathered = new ArrayDeque<>();
  private @Nullable List<Runnable> inFlight;

  Proposals(Host host, long epoch, long clockAtStart) {
    this.host = host;
    this.epoch = epoch;
    this.clockAtStart = clockAtStart;
    startedAt = host.nanoTime();
  }

  /** Reads the logged clock. It stands still between leaders, so it never runs ahead of time. */
  long clockMillis() {
    return clockAtStart + TimeUnit.NANOSECONDS.toMillis(host.nanoTime() - startedAt);
  }

  void commit(Change change, Runnable then) {
    add(new Pending(change, then));
  }

  /** Runs the action once this member is known to have still led at some time after this call. */
  void confirm(Runnable then) {
    if (host.isSoleMember()) {
      then.run();
    } else {
      afterEarlierChanges(then);
    }
  }

  void afterEarlierChanges(Runnable then) {
    add(new Pending(null, then));
  }

  /** Returns how much waits for the entry in flight. */
  int backlog() {
    return gathered.size();
  }

  /** Logs the clock, unless an entry that will do so is under way. */
  void tick() {
    if (inFlight == null) {
      afterEarlierChanges(() -> {});
    }
  }

  /** Call it when the entry in flight has been applied. */
  void committed() {
    if (inFlight != null) {
      inFlight.forEach(Runnable::run);
    }
    inFlight = null;
    proposeGathered();
  }

  private void add(Pending pending) {
    gathered.add(pending);
    proposeGathered();
  }

  private void proposeGathered() {
    if (inFlight != null || gathered.isEmpty()) {
      return;
    }
    List<Change> changes = new ArrayList<>();
    inFlight = new ArrayList<>();
    while (!gathered.isEmpty() && changes.size() < MOST_CHANGES_PER_ENTRY) {
      Pending pending = gathered.remove();
      inFlight.add(pending.then());
      if (pending.change() != null) {
        changes.add(pending.change());
      }
    }
    host.propose(new Entry(epoch, clockMillis(), changes));
  }
}
