package dev.locksmith.bench.load;

import dev.locksmith.DistributedLock;
import dev.locksmith.Job;
import dev.locksmith.JobResult;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.redis.RedisLocks;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import redis.clients.jedis.RedisClient;

/** Locksmith with its default settings. */
final class OwnClients {
  private static final int ACQUIRES_AT_ONCE = 200;

  private OwnClients() {}

  /** Some stores refuse requests for a while after they have opened their port. */
  static Locks connect(String uri) {
    return Awaitility.await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .ignoreException(LockUnavailableException.class)
        .until(() -> withFirstGrant(uri), connected -> true);
  }

  private static Locks withFirstGrant(String uri) throws InterruptedException {
    Locks locks = Locks.connect(uri);
    try {
      locks.lock(Worker.lockName("ready")).acquire().close();
      return locks;
    } catch (LockUnavailableException notYet) {
      locks.close();
      throw notYet;
    }
  }

  static Client plain(String uri) {
    Locks locks = connect(uri);
    return name -> locks.lock(name)::acquire;
  }

  static Client onJedis(String port) {
    Locks locks =
        RedisLocks.builder(RedisClient.create("127.0.0.1", Integer.parseInt(port))).build();
    return name -> locks.lock(name)::acquire;
  }

  static Client holding(String uri, int count) throws Exception {
    Locks locks = Locks.connect(uri);
    List<Lease> held = new ArrayList<>();
    Queue<Future<Lease>> pending = new ArrayDeque<>();
    for (int i = 0; i < count; i++) {
      String number = Integer.toString(i);
      String name = "x".repeat(Driver.HELD_NAME_BYTES - number.length()) + number;
      pending.add(locks.lock(name).acquireAsync());
      if (pending.size() > ACQUIRES_AT_ONCE) {
        held.add(pending.remove().get());
      }
    }
    for (Future<Lease> lease : pending) {
      held.add(lease.get());
    }
    // The engine warns of each lease that no code can reach, so the client keeps the whole list.
    // One session has them all: were it to lapse, the rounds would be timing an empty table.
    return name ->
        () -> {
          held.get(0).checkHeld();
          return locks.lock(name).acquire();
        };
  }

  /** A cycle is one hand-over: the head of the queue is served, and a new waiter joins its tail. */
  static Client queueing(String uri, int waiters) {
    Locks locks = Locks.connect(uri);
    return name -> {
      DistributedLock lock = locks.lock(name);
      Queue<Future<Lease>> queue = new ArrayDeque<>();
      for (int i = 0; i < waiters; i++) {
        queue.add(lock.acquireAsync());
      }
      return () -> {
        queue.add(lock.acquireAsync());
        return queue.remove().get();
      };
    };
  }

  static Client recordedRun(String program, String uri) {
    AtomicLong runs = new AtomicLong();
    return name ->
        () -> {
          String job = name + "-" + runs.incrementAndGet();
          List<String> line =
              List.of(program, "-b", uri, "run", "--once-per", "1d", job, "--", "true");
          return command(line).mutex(name).acquire();
        };
  }

  static Client jobListing(String program, String uri, int jobs) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(ACQUIRES_AT_ONCE);
    try (Locks locks = Locks.connect(uri)) {
      List<Future<JobResult>> runs = new ArrayList<>();
      for (int i = 0; i < jobs; i++) {
        Job job = locks.job("job-" + i, Schedule.every(Duration.ofDays(1)));
        runs.add(threads.submit(() -> job.run(attempt -> {})));
      }
      for (Future<JobResult> run : runs) {
        run.get();
      }
    } finally {
      threads.shutdownNow();
    }
    return command(List.of(program, "-b", uri, "jobs"));
  }

  static Client command(List<String> line) {
    ProcessBuilder command =
        new ProcessBuilder(line).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
    return name ->
        () -> {
          int status = command.start().waitFor();
          if (status != 0) {
            throw new IOException(line + " exited with " + status);
          }
          return () -> {};
        };
  }
}
