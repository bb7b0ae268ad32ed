package dev.locksmith.spring;

import dev.locksmith.LockException;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.support.Daemons;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Knows the locked calls under way, so that a closing context frees no lock under a method. */
final class RunningCalls implements SmartLifecycle {
  private static final Log LOG = LogFactory.getLog(RunningCalls.class);
  private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(5);

  /** A future may never complete, since a closing executor drops the tasks in its queue. */
  private static final Duration FOR_FUTURES = Duration.ofMinutes(10);

  private record Key(@Nullable Thread thread, String name) {}

  private final Map<Key, LockedCall> onThreads = new ConcurrentHashMap<>();
  private final Set<LockedCall> running = new HashSet<>();
  private final Duration shutdownWait;
  private boolean stopped;

  RunningCalls(Duration shutdownWait) {
    this.shutdownWait = shutdownWait;
  }

  static LockUnavailableException closing() {
    return new LockUnavailableException("the application is shutting down", null);
  }

  /** Returns the call of this thread that holds the name, if there is one. */
  @Nullable LockedCall onThisThread(String name) {
    return onThreads.get(new Key(Thread.currentThread(), name));
  }

  /** Enters a new call on this thread. The caller must leave it. */
  LockedCall enter(LockRequest request) {
    LockedCall call = new LockedCall(this, request, Thread.currentThread());
    call.enter();
    admit(call);
    request.names().forEach(name -> onThreads.put(new Key(Thread.currentThread(), name), call));
    return call;
  }

  /** Begins the call of a subscription, which the caller must end as it would a future. */
  LockedCall open(LockRequest request, Runnable stopper) {
    LockedCall call = new LockedCall(this, request, null);
    call.futureBegan();
    call.stoppers.add(stopper);
    admit(call);
    return call;
  }

  private synchronized void admit(LockedCall call) {
    if (stopped) {
      throw closing();
    }
    running.add(call);
  }

  void left(LockedCall call) {
    call.request.names().forEach(name -> onThreads.remove(new Key(call.thread, name), call));
  }

  synchronized void ended(LockedCall call) {
    running.remove(call);
    notifyAll();
  }

  /** Runs the action at once if no call is under way, and else on a thread that waits for them. */
  void afterLast(Runnable action) {
    if (runningAfter(Duration.ZERO).isEmpty()) {
      action.run();
    } else {
      Daemons.start(
          "close",
          () -> {
            List<LockedCall> left;
            do {
              left = runningAfter(FOR_FUTURES);
            } while (left.stream().anyMatch(onThreads::containsValue));
            action.run();
          });
    }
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

  /**
   * A {@code Locks} of the application's own will close, so a hold gives the process time to exit.
   */
  private void outlast(LockedCall call) {
    if (call.lease() != null) {
      LOG.warn("The method under " + call.lease() + " does not stop; its lock stays taken");
      try {
        call.extraHold().outlastClosing();
      } catch (LockException | IllegalStateException e) {
        LOG.warn("Could not keep " + call.lease() + ": " + e.getMessage());
      }
    }
  }
}
