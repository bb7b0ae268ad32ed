package dev.locksmith.spring.rows;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.spring.threads.SideThreads;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;

/** A lease together with ShedLock's rows of its names. It is lost when any of them is. */
public class RowLease implements Lease {
  /** As long as a release waits for the lock's own store. */
  private static final Duration FOR_THE_RELEASE = Duration.ofSeconds(2);

  final List<HeldRow> rows;
  private final Lease lease;
  private final AtomicBoolean closed = new AtomicBoolean();

  public RowLease(Lease lease, List<HeldRow> rows) {
    this.lease = lease;
    this.rows = List.copyOf(rows);
  }

  @Override
  public String name() {
    return lease.name();
  }

  @Override
  public long token() {
    return lease.token();
  }

  @Override
  public long tokenOf(String name) {
    return lease.tokenOf(name);
  }

  final List<HeldRow> lostRows() {
    return rows.stream().filter(row -> row.remaining().isZero()).toList();
  }

  @Override
  public boolean isHeld() {
    return lease.isHeld() && lostRows().isEmpty();
  }

  @Override
  public void checkHeld() {
    lease.checkHeld();
    report(lostRows());
  }

  private static void report(List<HeldRow> lost) {
    if (!lost.isEmpty()) {
      throw new LockLostException(lost.get(0) + " has lapsed or was taken away", null);
    }
  }

  @Override
  public Duration remaining() {
    return Stream.concat(Stream.of(lease.remaining()), rows.stream().map(HeldRow::remaining))
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  @Override
  public void onLost(Runnable action) {
    CompletableFuture<Boolean> lost = new CompletableFuture<>();
    var unused = lost.thenRun(() -> SideThreads.POOL.execute(action));
    lease.onLost(() -> lost.complete(true));
    for (HeldRow row : rows) {
      var unusedToo = row.lost.thenAccept(lost::complete);
    }
  }

  @Override
  public void holdFor(Duration time) {
    rows.forEach(row -> row.holdFor(time));
    lease.holdFor(time);
  }

  /** The rows go first, so that the lock's next holder finds them free. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    List<HeldRow> lost = lostRows();
    CompletableFuture.allOf(
            rows.stream().map(HeldRow::release).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, FOR_THE_RELEASE.toNanos(), TimeUnit.NANOSECONDS)
        .join();
    lease.close();
    report(lost);
  }

  /** Frees the lock and the rows with no timed hold, since nothing has run under them. */
  public final void undo(boolean hasTimedHold) {
    rows.forEach(HeldRow::giveBack);
    try (Lease closing = this) {
      if (hasTimedHold) {
        lease.holdFor(Duration.ZERO);
      }
    } catch (LockException e) {
      LogFactory.getLog(RowLease.class).debug("The release goes on in the background", e);
    }
  }

  @Override
  public String toString() {
    return lease.toString();
  }
}
