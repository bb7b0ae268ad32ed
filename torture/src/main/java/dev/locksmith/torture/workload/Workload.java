package dev.locksmith.torture.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.locksmith.LockException;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.torture.history.Event.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;

/**
 * A client process. Its arguments are its name, a seed and a {@link WorkOrder}. It prints events,
 * obeys the lines {@link #REST} and {@link #INSPECT}, and ends with its input.
 */
public final class Workload {
  /** Ends all turns, and leaves the clients connected, so that a forgotten renewal shows. */
  public static final String REST = "rest";

  /** Tells of locks that stay taken, and reads the jobs' histories a last time. */
  public static final String INSPECT = "inspect";

  /** etcd can end a timed hold a minute late. */
  private static final Duration ALL_FREE_WITHIN = Duration.ofSeconds(90);

  private static final Duration BETWEEN_AUDITS = Duration.ofSeconds(10);
  private static final long RETRY_MILLIS = 300;

  private interface Turn {
    void take() throws InterruptedException;
  }

  private final String name;
  private final WorkOrder order;
  private final Random random;
  private final List<Thread> threads = new ArrayList<>();
  private final Locks firstClient;
  private final JobTurns jobs;
  private final CountDownLatch resting = new CountDownLatch(1);

  private Workload(String name, Random random, WorkOrder order) throws InterruptedException {
    this.name = name;
    this.order = order;
    this.random = random;
    firstClient = connect(client(0), order);
    jobs = new JobTurns(firstClient, client(0), order.period(), random);
  }

  /** Any surprise ends the process, which the rig reports. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    System.setOut(System.err);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, surprise) -> {
          System.getLogger(thread.getName()).log(System.Logger.Level.ERROR, "uncaught", surprise);
          Runtime.getRuntime().halt(1);
        });
    WorkOrder order = WorkOrder.parse(List.of(arguments).subList(2, arguments.length));
    Workload workload = new Workload(arguments[0], new Random(Long.parseLong(arguments[1])), order);
    workload.start();
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = orders.readLine(); line != null; line = orders.readLine()) {
      if (line.equals(REST)) {
        workload.rest();
      } else {
        workload.inspect();
      }
      new CallLog(workload.client(0)).tell(Kind.RESTING);
    }
    Runtime.getRuntime().halt(0);
  }

  private String client(int number) {
    return name + "." + number;
  }

  private static Locks connect(String client, WorkOrder order) throws InterruptedException {
    while (true) {
      try {
        Locks locks = Locks.builder(order.uri()).ttl(order.ttl()).owner(client).build();
        new CallLog(client).tell(Kind.CONNECTED, locks.ttl().toMillis());
        return locks;
      } catch (LockException e) {
        new CallLog(client).tell(Kind.FAILED, e);
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private void start() throws InterruptedException {
    Duration pause = order.pause();
    for (int i = 0; i < order.clients(); i++) {
      Locks locks = i == 0 ? firstClient : connect(client(i), order);
      LockTurns turns = new LockTurns(locks, client(i), order, random);
      repeat(pause, turns::takeQuickly);
      repeat(pause, turns::takeSlowly);
      repeat(pause, turns::takeOwn);
      if (i == 0) {
        repeat(pause, turns::takeChair);
      }
    }
    repeat(Duration.ofMillis(1), () -> jobs.fire(0));
    if (order.keepsRecords()) {
      repeat(Duration.ofMillis(1), () -> jobs.fire(1));
      repeat(BETWEEN_AUDITS, jobs::audit);
    }
    if (order.keepsRecords() && !order.forgets()) {
      repeat(pause.multipliedBy(2), new CounterTurns(client(0), order)::increment);
    }
  }

  private void repeat(Duration meanPause, Turn turn) {
    Thread thread =
        new Thread(
            () -> {
              try {
                while (!resting.await(random.nextLong(2 * meanPause.toMillis()), MILLISECONDS)) {
                  turn.take();
                }
              } catch (InterruptedException e) {
                throw new IllegalStateException("interrupted outside a task", e);
              }
            });
    threads.add(thread);
    thread.start();
  }

  private void rest() throws InterruptedException {
    resting.countDown();
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void inspect() throws InterruptedException {
    long giveUpAt = System.nanoTime() + ALL_FREE_WITHIN.toNanos();
    List<LockInfo> taken = listed();
    while (!taken.isEmpty() && System.nanoTime() < giveUpAt) {
      Thread.sleep(RETRY_MILLIS);
      taken = listed();
    }
    taken.forEach(left -> new CallLog(client(0)).tell(Kind.LEFT_OVER, left.name(), left));
    while (order.keepsRecords() && !jobs.audit()) {
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private List<LockInfo> listed() throws InterruptedException {
    while (true) {
      try {
        return firstClient.list();
      } catch (LockException e) {
        new CallLog(client(0)).tell(Kind.FAILED, e);
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }
}
