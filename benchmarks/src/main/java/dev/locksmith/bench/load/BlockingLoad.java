package dev.locksmith.bench.load;

import dev.locksmith.bench.load.Client.Mutex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.HdrHistogram.Histogram;

/** Threads that each acquire and release, as fast as the calls return. */
final class BlockingLoad implements Load {
  /** Far longer than a request takes to reach its server. */
  private static final long ARRIVAL_GAP_MILLIS = 25;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<Shape, List<Mutex>> prepared = new EnumMap<>(Shape.class);
  private final List<Client> clients = new ArrayList<>();
  private final Callable<Client> connect;

  BlockingLoad(Callable<Client> connect) {
    this.connect = connect;
  }

  @Override
  public Sample run(Shape shape, Duration time) throws Exception {
    List<Mutex> mutexes = mutexes(shape);
    CompletableFuture<Long> start = new CompletableFuture<>();
    CountDownLatch ready = new CountDownLatch(mutexes.size());
    List<Future<Histogram>> running = new ArrayList<>();
    for (Mutex mutex : mutexes) {
      running.add(
          threads.submit(
              () -> {
                Histogram latencies = Sample.histogram();
                ready.countDown();
                cycleUntil(start.get() + time.toNanos(), mutex, latencies);
                return latencies;
              }));
    }
    ready.await();
    start.complete(System.nanoTime());
    List<Histogram> callers = new ArrayList<>();
    for (Future<Histogram> caller : running) {
      callers.add(caller.get());
    }
    Sample sample = Sample.of(callers, System.nanoTime() - start.get());
    return shape == Shape.ONE_NAME ? sample.withOrder(servesInOrder(mutexes)) : sample;
  }

  private static void cycleUntil(long end, Mutex mutex, Histogram latencies) throws Exception {
    long before = System.nanoTime();
    do {
      mutex.acquire().close();
      long after = System.nanoTime();
      latencies.recordValue(after - before);
      before = after;
    } while (before - end < 0);
  }

  private List<Mutex> mutexes(Shape shape) throws Exception {
    List<Mutex> mutexes = prepared.computeIfAbsent(shape, unused -> new ArrayList<>());
    for (int i = mutexes.size(); i < shape.callers; i++) {
      Mutex mutex =
          switch (shape) {
            case ONE_NAME -> client(i).mutex(Worker.lockName("shared"));
            case CROWD -> client(0).mutex(Worker.lockName("crowd"));
            default -> client(0).mutex(Worker.lockName(shape.callers + "-" + i));
          };
      // Connecting, and a new store's pause before its first grant, belong to no round.
      mutex.acquire().close();
      mutexes.add(mutex);
    }
    return mutexes;
  }

  private Client client(int index) throws Exception {
    if (index == clients.size()) {
      clients.add(connect.call());
    }
    return clients.get(index);
  }

  /** One holds while the others queue in turn. It then asks again at once, and must come last. */
  private boolean servesInOrder(List<Mutex> mutexes) throws Exception {
    List<Mutex> arrived = new ArrayList<>(mutexes);
    Collections.shuffle(arrived);
    List<Mutex> served = new CopyOnWriteArrayList<>();
    List<Future<Boolean>> waiting = new ArrayList<>();
    Mutex holder = arrived.get(arrived.size() - 1);
    try (AutoCloseable held = holder.acquire()) {
      for (Mutex waiter : arrived.subList(0, arrived.size() - 1)) {
        waiting.add(threads.submit(() -> visit(waiter, served)));
        Thread.sleep(ARRIVAL_GAP_MILLIS);
      }
      if (!served.isEmpty()) {
        throw new IllegalStateException("two clients held one lock");
      }
    }
    visit(holder, served);
    for (Future<Boolean> waiter : waiting) {
      waiter.get();
    }
    return served.equals(arrived);
  }

  private static boolean visit(Mutex mutex, List<Mutex> served) throws Exception {
    try (AutoCloseable held = mutex.acquire()) {
      return served.add(mutex);
    }
  }
}
