package dev.locksmith.project;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.Locks;
import dev.locksmith.testservers.StoreServer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The reader's own program, as far as the docs' examples name it. Add what a new example needs. */
public abstract class Surroundings implements AutoCloseable {
  /** Opens when an example has called the reader's code. */
  final CountDownLatch called = new CountDownLatch(1);

  protected final String uri = "memory:";
  protected final Locks locks = Locks.connect(uri);
  protected final ScheduledExecutorService scheduler = Executors.newScheduledThreadPool(1);
  protected final String entry = "entry";
  protected final Work admin = new Work();
  protected final Work billing = new Work();
  protected final Work importer = new Work();
  protected final Work ledger = new Work();
  protected final Work report = new Work();
  protected final Work service = new Work();
  protected final Work warehouse = new Work();

  /** Only for examples that are not run. */
  protected StoreServer server;

  /** Runs the example's statements. */
  protected void example() throws Exception {}

  protected void reindex() {
    work();
  }

  protected int importRows() {
    return work();
  }

  protected CompletableFuture<Integer> poll() {
    return completedFuture(work());
  }

  private int work() {
    called.countDown();
    return 1;
  }

  @Override
  public void close() {
    scheduler.shutdownNow();
    locks.close();
  }

  /** Any object of the reader's. */
  public final class Work {
    public int run(Object... arguments) {
      return work();
    }

    public int send(Object... arguments) {
      return work();
    }

    public int write(Object... arguments) {
      return work();
    }

    public CompletableFuture<Integer> start(Object... arguments) {
      return poll();
    }

    public void stop() {}

    public void delete(String key) {}
  }
}
