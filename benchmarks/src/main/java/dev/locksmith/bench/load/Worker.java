package dev.locksmith.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;

/**
 * A contender's JVM. Its arguments are a {@link Driver} and what that takes. It answers each line
 * {@code VERB SHAPE MILLISECONDS} with a {@link Sample}, and exits when its input ends.
 */
public final class Worker {
  /** Marks an answer, since a JVM with a profiler prints other lines too. */
  public static final String ANSWER = "sample ";

  /** The verb that times one round. */
  public static final String TIME = "time";

  /** The verb that runs a {@link WarmUp} of at most that time. */
  public static final String WARM = "warm";

  private Worker() {}

  public static void main(String[] args) throws Exception {
    Load load = Driver.valueOf(args[0]).load(List.of(args).subList(1, args.length));
    // The peers' threads would keep the JVM alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String order = orders.readLine(); order != null; order = orders.readLine()) {
      String[] fields = order.split(" ", -1);
      Shape shape = Shape.valueOf(fields[1]);
      Duration time = Duration.ofMillis(Long.parseLong(fields[2]));
      Sample sample =
          fields[0].equals(WARM) ? WarmUp.run(load, shape, time) : load.run(shape, time);
      System.out.println(ANSWER + sample.toLine());
    }
    System.exit(0);
  }

  /** Contenders share servers, and must not share names. */
  static String lockName(String use) {
    return "bench-" + ProcessHandle.current().pid() + "-" + use;
  }
}
