package dev.locksmith.engine;

import dev.locksmith.spi.Moment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/** This host's clocks, and one engine's own threads. */
final class RealTime implements Timeline {
  private static final int MOST_CALLBACK_THREADS = 256;

  private final Alarms alarms = new Alarms();
  private final Workers callbacks = new Workers("callback", MOST_CALLBACK_THREADS);

  RealTime() {
    alarms.start();
  }

  @Override
  public Moment now() {
    return Moment.now();
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public RandomGenerator random() {
    return ThreadLocalRandom.current();
  }

  @Override
  public Alarm alarm(Runnable action) {
    return alarms.create(action);
  }

  @Override
  public void callBack(Runnable action) {
    try {
      callbacks.execute(action);
    } catch (RejectedExecutionException afterClose) {
      action.run();
    }
  }

  @Override
  public void awaitDone(CompletableFuture<?> future, long nanos) {
    Futures.awaitDone(future, nanos);
  }

  @Override
  public void stop() {
    alarms.stop();
    callbacks.stop();
  }
}
