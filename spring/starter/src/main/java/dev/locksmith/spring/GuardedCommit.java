package dev.locksmith.spring;

import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.support.Daemons;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * The commit of one transaction that may have written under locks, from the last check to the
 * database's answer.
 *
 * <p>A commit that was sent cannot be called back, so the locks must stay taken until it lands. It
 * begins only with half a ttl of each lease left, which a healthy lease always has, or else under
 * an {@link ExtraHold}. One that is still under way after a quarter of a ttl gets that hold too. So
 * an ordinary commit costs the lock store nothing.
 */
final class GuardedCommit implements TransactionSynchronization {
  private static final Log LOG = LogFactory.getLog(GuardedCommit.class);

  private final List<MethodRun> runs;
  private final List<LockedCall> calls;

  /** Completes with true if the commit is slow, and with false if it ends first. */
  private CompletableFuture<Boolean> slow = new CompletableFuture<>();

  private boolean ended;

  GuardedCommit(List<MethodRun> runs) {
    this.runs = runs;
    calls = runs.stream().flatMap(run -> run.calls.stream()).distinct().toList();
  }

  /** Returns if the commit may go ahead, and {@link #end} must then follow. */
  void begin() {
    calls.forEach(LockedCall::commitBegins);
    List<MethodRun> counted = List.of();
    try {
      runs.forEach(run -> run.calls.forEach(call -> secure(run, call.extraHold())));
      // A reactive run ends on another thread, and must not report a commit that is to be refused.
      checkHeld(runs);
      // Counted before the last check, so that a run which has seen a loss knows of every commit.
      counted = runs;
      counted.forEach(MethodRun::commitBegins);
      checkHeld(runs);
    } catch (RuntimeException | Error refusal) {
      counted.forEach(MethodRun::uncountCommit);
      runs.forEach(MethodRun::commitRefused);
      calls.forEach(LockedCall::commitEnded);
      throw refusal;
    }
    coverAfter(calls.get(0).extraHold().ttl().dividedBy(4));
  }

  /** A run that is over has released its lock, and asks nothing of work that it left behind. */
  static void checkHeld(List<MethodRun> runs) {
    for (MethodRun run : runs) {
      if (!run.lease.isHeld() && !run.isOver()) {
        run.lease.checkHeld();
      }
    }
  }

  private static void secure(MethodRun run, ExtraHold hold) {
    if (hold.lease.remaining().compareTo(hold.ttl().dividedBy(2)) >= 0) {
      return;
    }
    try {
      checkHeld(List.of(run));
      hold.coverCommits();
    } catch (LockException | IllegalStateException failure) {
      if (!run.isOver()) {
        run.lease.checkHeld();
        throw new LockLostException(
            "lock %s could lapse before a commit lands: %s"
                .formatted(Text.quoted(run.lease.name()), failure.getMessage()),
            failure);
      }
    }
  }

  private synchronized void coverAfter(Duration delay) {
    if (ended) {
      return;
    }
    slow = new CompletableFuture<>();
    var unused =
        slow.completeOnTimeout(true, delay.toNanos(), TimeUnit.NANOSECONDS)
            .thenAccept(
                late -> {
                  if (late) {
                    // The timer's thread serves the whole JVM, and must not wait for a store.
                    Daemons.start("commit", this::cover);
                  }
                });
  }

  private void cover() {
    for (LockedCall call : calls) {
      try {
        call.extraHold().coverCommits();
      } catch (LockException | IllegalStateException e) {
        LOG.warn("Could not hold " + call.lease() + " for a slow commit: " + e.getMessage());
      }
    }
    coverAfter(ExtraHold.FOR_A_COMMIT.dividedBy(4));
  }

  /** Later calls do nothing. */
  void end(boolean landed) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      slow.complete(false);
    }
    runs.forEach(run -> run.commitEnded(landed));
    calls.forEach(LockedCall::commitEnded);
  }

  /** Comes before the application's own callbacks, which may be slow, or commit again. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void afterCommit() {
    end(true);
  }

  @Override
  public void afterCompletion(int status) {
    end(status == STATUS_COMMITTED);
  }
}
