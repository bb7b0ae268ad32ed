package dev.locksmith.spring.rows;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.spring.threads.SideThreads;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One of ShedLock's rows, from its take to its release. It is extended for as long as its method
 * runs, even after a loss, since nothing else keeps old instances out.
 *
 * <p>The monitor is held across the provider's calls, so the deadline is kept without it.
 */
public final class HeldRow {
  private static final Log LOG = LogFactory.getLog(HeldRow.class);
  private static final Duration MOST_FOR_CLOCKS = Duration.ofSeconds(10);

  /** Completes when the row can no longer be counted on. */
  final CompletableFuture<Boolean> lost = new CompletableFuture<>();

  final RowTerms terms;
  private final @Nullable Lease marker;

  /** Null once it has been released, or the provider has refused to extend it. */
  private @Nullable SimpleLock row;

  private volatile long deadline;
  private volatile long holdEndsAt;
  private volatile long lingerEndsAt;
  private volatile boolean released;
  private volatile CompletableFuture<Boolean> extension = new CompletableFuture<>();
  private volatile CompletableFuture<Boolean> watch = new CompletableFuture<>();

  private HeldRow(SimpleLock row, @Nullable Lease marker, RowTerms terms, long askedAt) {
    this.row = row;
    this.marker = marker;
    this.terms = terms;
    deadline = deadlineOf(askedAt, terms.atMost());
    holdEndsAt = System.nanoTime() + terms.holdAtLeast().toNanos();
    lingerEndsAt = System.nanoTime() + terms.linger().toNanos();
  }

  /**
   * Begins to keep a row that has been taken.
   *
   * @param marker what tells new instances that the row is not an old one's, if the row cannot
   */
  static HeldRow keep(SimpleLock row, @Nullable Lease marker, RowTerms terms, long askedAt) {
    HeldRow held = new HeldRow(row, marker, terms, askedAt);
    held.watch();
    if (terms.extensible()) {
      held.extendAfter(terms.lasts().dividedBy(3));
    }
    return held;
  }

  /** Hosts' clocks, by which they may judge the row, differ a little. */
  private static Duration forClocks(Duration time) {
    return Collections.min(List.of(time.dividedBy(10), MOST_FOR_CLOCKS));
  }

  private static long deadlineOf(long askedAt, Duration time) {
    return askedAt + time.minus(forClocks(time)).toNanos();
  }

  /** Returns how long a marker must last for a row that lasts this long. */
  static Duration markerFor(Duration row) {
    return row.plus(forClocks(row));
  }

  private static Duration timeTo(long moment) {
    return Duration.ofNanos(Math.max(0, moment - System.nanoTime()));
  }

  /** Returns zero from the moment of a loss on. */
  Duration remaining() {
    Duration left = timeTo(deadline);
    if (left.isZero() && !released) {
      lost.complete(true);
    }
    return lost.isDone() ? Duration.ZERO : left;
  }

  private void watch() {
    Duration left = remaining();
    if (!left.isZero() && !released) {
      watch = SideThreads.after(left.toNanos(), this::watch);
    }
  }

  private void extendAfter(Duration delay) {
    extension = SideThreads.after(delay.toNanos(), this::extend);
  }

  private Duration leastLeft() {
    return Collections.max(List.of(timeTo(holdEndsAt), timeTo(lingerEndsAt)));
  }

  private synchronized void extend() {
    if (row == null) {
      return;
    }
    Duration time = Collections.max(List.of(terms.lasts(), leastLeft()));
    mark(time);
    long askedAt = System.nanoTime();
    try {
      row = row.extend(time, Duration.ZERO).orElse(null);
    } catch (RuntimeException e) {
      LOG.warn("Could not extend " + this + ": " + e.getMessage());
      extendAfter(terms.lasts().dividedBy(20));
      return;
    }
    if (row == null) {
      lost.complete(true);
    } else {
      // An answer that comes after the deadline takes no loss back.
      var unused = remaining();
      deadline = deadlineOf(askedAt, time);
      extendAfter(terms.lasts().dividedBy(3));
    }
  }

  private void mark(Duration rowLasts) {
    try {
      if (marker != null) {
        marker.holdFor(markerFor(rowLasts));
      }
    } catch (LockException | IllegalArgumentException e) {
      LOG.warn("Could not change the marker of " + this + ": " + e.getMessage());
    }
  }

  /** Has the row stay taken this long from now, if it is released sooner. */
  void holdFor(Duration time) {
    holdEndsAt = System.nanoTime() + time.toNanos();
  }

  /** Has the release free the row at once, since nothing has run under it. */
  void giveBack() {
    holdFor(Duration.ZERO);
    lingerEndsAt = System.nanoTime();
  }

  /** Releases the row on a side thread. The result never fails. */
  CompletableFuture<Void> release() {
    released = true;
    watch.complete(false);
    extension.complete(false);
    return CompletableFuture.runAsync(this::free, SideThreads.POOL);
  }

  private synchronized void free() {
    SimpleLock last = row;
    row = null;
    try (Lease closing = marker) {
      Duration left = leastLeft();
      // After the deadline it may be another's, and some providers unlock by name alone.
      if (last == null || timeTo(deadline).isZero()) {
        return;
      }
      if (terms.extensible() && !left.isZero()) {
        var unused = last.extend(left, Duration.ZERO);
      } else {
        last.unlock();
      }
      mark(terms.extensible() ? left : terms.atLeast());
    } catch (RuntimeException e) {
      LOG.warn(this + " may stay taken for " + terms.atMost() + ": " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return "ShedLock's row " + Text.quoted(terms.name());
  }
}
