package dev.locksmith.engine;

import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The engine's timer thread. A scheduled executor would wake its thread for nearly every acquire;
 * this one is woken only for an alarm earlier than the time at which it meant to wake anyway.
 */
final class Alarms {
  private static final long IDLE_NANOS = 60_000_000_000L;

  private final TreeSet<Alarm> pending = new TreeSet<>();
  private final Thread thread = new Thread(this::ringAll, "locksmith-timer");
  private long sequence;
  private long wakeAt = System.nanoTime();
  private volatile boolean stopped;

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  Alarm create(Runnable action) {
    return new Alarm(action);
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  private void ringAll() {
    while (!stopped) {
      Alarm due = takeDue();
      if (due == null) {
        LockSupport.parkNanos(this, plannedWake() - System.nanoTime());
        continue;
      }
      try {
        due.action.run();
      } catch (RuntimeException | Error e) {
        // Every other lease depends on this thread.
        thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
      }
    }
  }

  private synchronized long plannedWake() {
    return wakeAt;
  }

  private synchronized @Nullable Alarm takeDue() {
    long now = System.nanoTime();
    wakeAt = pending.isEmpty() ? now + IDLE_NANOS : pending.first().at;
    if (wakeAt - now > 0) {
      return null;
    }
    Alarm due = pending.first();
    due.cancel();
    return due;
  }

  final class Alarm implements Timeline.Alarm, Comparable<Alarm> {
    private final Runnable action;
    private long at;
    private long order;
    private boolean set;

    private Alarm(Runnable action) {
      this.action = action;
    }

    @Override
    public void setAt(long nanos) {
      synchronized (Alarms.this) {
        cancel();
        at = nanos;
        order = sequence++;
        set = true;
        pending.add(this);
        if (nanos - wakeAt < 0) {
          wakeAt = nanos;
          LockSupport.unpark(thread);
        }
      }
    }

    @Override
    public void cancel() {
      synchronized (Alarms.this) {
        if (set) {
          pending.remove(this);
          set = false;
        }
      }
    }

    @Override
    public int compareTo(Alarm other) {
      return at != other.at ? Long.signum(at - other.at) : Long.compare(order, other.order);
    }
  }
}
