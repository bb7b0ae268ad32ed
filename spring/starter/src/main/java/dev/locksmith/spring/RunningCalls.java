package dev.locksmith.spring;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.LockUnavailableException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;

/** Knows the locked calls under way, so that a closing context frees no lock under a method. */
final class RunningCalls implements SmartLifecycle {
  private static final Log LOG = LogFactory.getLog(RunningCalls.class);
  private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(5);

  private record Key(Thread thread, String name) {}

  private final Map<Key, LockedCall> onThreads = new ConcurrentHashMap<>();
  private final Set<LockedCall> running = new HashSet<>();
  private final Duration ttl;
  private final Duration shutdownWait;
  private boolean stopped;

  RunningCalls(Duration ttl, Duration shutdownWait) {
    this.ttl = ttl;
    this.shutdownWait = shutdownWait;
  }

  static LockUnavailableException closing() {
    return new LockUnavailableException("the application is shutting down", null);
  }

  /** Enters this thread's call for the name, or a new one. The caller must leave it. */
  LockedCall enter(String name, Duration holdAtLeast) {
    LockedCall call =
        onThreads.computeIfAbsent(
            new Key(Thread.currentThread(), name),
            key -> admit(new LockedCall(this, name, holdAtLeast)));
    call.enter();
    return call;
  }

  private synchronized LockedCall admit(LockedCall call) {
    if (stopped) {
      throw closing();
    }
    running.add(call);
    return call;
  }

  void left(LockedCall call) {
    onThreads.remove(new Key(call.thread, call.name));
  }

  synchronized void ended(LockedCall call) {
    running.remove(call);
    notifyAll();
  }

  @Override
  public synchronized void start() {
    stopped = false;
  }

  @Override
  public synchronized boolean isRunning() {
    return !stopped;
  }

  /** Stops after the web server, the schedulers and the listeners, which all make locked calls. */
  @Override
  public int getPhase() {
    return Integer.MIN_VALUE + 1;
  }

  @Override
  public void stop() {
    synchronized (this) {
      stopped = true;
    }
    runningAfter(Duration.ZERO).forEach(LockedCall::interruptIfWaiting);
    runningAfter(shutdownWait).forEach(LockedCall::interrupt);
    runningAfter(AFTER_INTERRUPT).forEach(this::outlast);
  }

  private synchronized List<LockedCall> runningAfter(Duration wait) {
    long end = System.nanoTime() + wait.toNanos();
    try {
      while (!running.isEmpty() && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return List.copyOf(running);
  }

  /** Closing {@link Locks} will release the lease, so a hold gives the process time to exit. */
  private void outlast(LockedCall call) {
    Lease lease = call.lease();
    if (lease != null) {
      Duration hold = Collections.max(List.of(ttl, call.holdAtLeast));
      LOG.warn("The method under " + lease + " does not stop; its lock stays taken for " + hold);
      try {
        lease.holdFor(hold);
      } catch (LockException e) {
        LOG.warn("Could not keep " + lease + ": " + e.getMessage());
      }
    }
  }
}
