package dev.locksmith.support;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Makes the library's threads. They are daemons, so that none keeps an application's JVM alive. */
public final class Daemons {
  private Daemons() {}

  /** Returns a thread named {@code locksmith-PURPOSE}, which has not been started. */
  public static Thread create(String purpose, Runnable task) {
    // It inherits no thread's locals, or a router could send every step to one caller's tenant.
    Thread thread = new Thread(null, task, "locksmith-" + purpose, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Runs the task on such a thread. */
  public static void start(String purpose, Runnable task) {
    create(purpose, task).start();
  }

  /** Makes one such thread that runs tasks in order, and ends when it has been idle for 10 s. */
  public static ExecutorService oneOnDemand(String purpose) {
    return new ThreadPoolExecutor(
        0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> create(purpose, task));
  }
}
