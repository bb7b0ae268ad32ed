package dev.locksmith.spring.method;

import dev.locksmith.spring.timetable.Timetable;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One bean's locked method that has a repeating schedule. */
public final class ScheduledJob {
  /** Keeps a very frequent schedule from piling up threads in an outage. */
  private static final int MOST_FIRINGS_AT_ONCE = 8;

  /** The bean's name and the method's, as in {@code billing.bill}. */
  public final String id;

  public final LockedMethod locked;
  public final Timetable timetable;
  public final Semaphore room = new Semaphore(MOST_FIRINGS_AT_ONCE);
  private final Object target;
  private volatile @Nullable String latestLock;

  public ScheduledJob(String beanName, Object target, LockedMethod locked, Timetable timetable) {
    id = beanName + "." + locked.method.getName();
    this.target = target;
    this.locked = locked;
    this.timetable = timetable;
  }

  /** Fills the lock's name in anew, as each firing does. */
  public String nameLock() {
    String name = locked.name.fill(target).get(0);
    latestLock = name;
    return name;
  }

  /** Returns the lock of the latest firing, or that which one would have now. */
  public String latestLock() {
    String name = latestLock;
    return name == null ? locked.name.fill(target).get(0) : name;
  }
}
