package dev.locksmith.spring.registry;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.support.Causes;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * A re-entrant lock that interrupts its holder when the lease is lost, which {@link
 * DistributedLock#asJavaLock} does not. Spring Integration's leader looks at its lock only between
 * sleeps, and never while its candidate works in {@code onGranted}, so it would lead on beside its
 * successor.
 */
final class RegistryLock implements Lock {
  /** A thread that has entered a lock. */
  record Entrant(String name, Thread thread) {}

  /** One thread's time in one lock, from its first entry to its last unlock. */
  static final class Tenure {
    private final Thread thread = Thread.currentThread();
    private final Lease lease;
    private int entries = 1;
    private boolean interruptedByUs;

    private Tenure(Lease lease) {
      this.lease = lease;
    }

    private synchronized void enter() {
      lease.checkHeld();
      entries++;
    }

    private synchronized void interrupt() {
      if (entries > 0 && !thread.isInterrupted()) {
        interruptedByUs = true;
        thread.interrupt();
      }
    }

    /** Returns true if that was the last entry. */
    private synchronized boolean leave() {
      if (--entries == 0 && interruptedByUs) {
        // It was meant for the work under the lock, not for whatever this thread does next.
        Thread.interrupted();
      }
      return entries == 0;
    }
  }

  private final DistributedLock lock;
  private final Map<Entrant, Tenure> tenures;

  /** All locks with one map of tenures share their counts. It has only the locks that are held. */
  RegistryLock(DistributedLock lock, Map<Entrant, Tenure> tenures) {
    this.lock = lock;
    this.tenures = tenures;
  }

  @Override
  public void lock() {
    if (!reenter()) {
      begin(join(lock.acquireAsync()));
    }
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    if (!reenterInterruptibly()) {
      begin(lock.acquire());
    }
  }

  @Override
  public boolean tryLock() {
    return reenter() || beginIfGranted(join(lock.tryAcquireAsync()));
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return reenterInterruptibly()
        || beginIfGranted(lock.tryAcquire(Duration.ofNanos(Math.max(0, unit.toNanos(time)))));
  }

  @Override
  public void unlock() {
    Tenure tenure = tenures.get(entrant());
    if (tenure == null) {
      throw new IllegalMonitorStateException(
          "this thread does not hold lock " + Text.quoted(lock.name()));
    }
    if (tenure.leave()) {
      tenures.remove(entrant());
      tenure.lease.close();
    }
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("a distributed lock has no conditions");
  }

  private boolean reenterInterruptibly() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return reenter();
  }

  private boolean reenter() {
    Tenure tenure = tenures.get(entrant());
    if (tenure != null) {
      tenure.enter();
    }
    return tenure != null;
  }

  private boolean beginIfGranted(Optional<Lease> lease) {
    lease.ifPresent(this::begin);
    return lease.isPresent();
  }

  private void begin(Lease lease) {
    Tenure tenure = new Tenure(lease);
    tenures.put(entrant(), tenure);
    lease.onLost(tenure::interrupt);
  }

  private Entrant entrant() {
    return new Entrant(lock.name(), Thread.currentThread());
  }

  private static <T> T join(CompletableFuture<T> answer) {
    try {
      return answer.join();
    } catch (CompletionException e) {
      throw new LockUnavailableException(
          String.valueOf(Causes.unwrapped(e).getMessage()), e.getCause());
    }
  }
}
