package dev.locksmith.engine.time;

import dev.locksmith.spi.Moment;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** This host's clocks, and one engine's own threads. */
public final class RealTime implements Timeline {
  private static final int MOST_STEP_THREADS = 16;
  private static final int MOST_WARNINGS_PER_SWEEP = 10;
  private static final long SWEEP_NANOS = 1_000_000_000;

  private final Alarms alarms = new Alarms();
  private final Workers steps = new Workers("step", MOST_STEP_THREADS);
  private final Lookout lookout = new Lookout(System::nanoTime);
  private final Callbacks callbacks = new Callbacks();

  /** A {@link java.lang.ref.Cleaner} would cost a thread, and a shared monitor for each lease. */
  private final ReferenceQueue<Object> unreachable = new ReferenceQueue<>();

  private final Alarm sweep = alarms.create(this::sweepUnreachable);

  public RealTime() {
    alarms.start();
    sweep.setAt(nanoTime() + SWEEP_NANOS);
  }

  private static final class Trace extends PhantomReference<Object> {
    final Supplier<@Nullable String> warning;

    Trace(Object object, ReferenceQueue<Object> queue, Supplier<@Nullable String> warning) {
      super(object, queue);
      this.warning = warning;
    }
  }

  @Override
  public Object warnWhenUnreachable(Object object, Supplier<@Nullable String> warning) {
    return new Trace(object, unreachable, warning);
  }

  private void sweepUnreachable() {
    Reference<?> first = unreachable.poll();
    if (first == null) {
      sweep.setAt(nanoTime() + SWEEP_NANOS);
    } else {
      callBack(() -> warnOfAllFrom(first));
    }
  }

  /** One collection can find a million, so only the first few get a line of their own. */
  private void warnOfAllFrom(Reference<?> first) {
    int warnings = 0;
    for (Reference<?> next = first; next != null; next = unreachable.poll()) {
      String warning = ((Trace) next).warning.get();
      if (warning != null && ++warnings <= MOST_WARNINGS_PER_SWEEP) {
        Warnings.log(warning);
      }
    }
    if (warnings > MOST_WARNINGS_PER_SWEEP) {
      Warnings.log("and so are " + (warnings - MOST_WARNINGS_PER_SWEEP) + " more leases");
    }
    sweep.setAt(nanoTime() + SWEEP_NANOS);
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
  public void soon(Runnable step) {
    try {
      steps.execute(step);
    } catch (RejectedExecutionException afterClose) {
      step.run();
    }
  }

  @Override
  public void callBack(Runnable action) {
    callbacks.run(action);
  }

  @Override
  public void lookOutFor(CompletableFuture<?> answer) {
    lookout.watch(answer);
  }

  @Override
  public void awaitDone(CompletableFuture<?> future, long nanos) {
    lookout.watch(future);
    long until = System.nanoTime() + nanos;
    boolean interrupted = false;
    while (true) {
      try {
        future.get(until - System.nanoTime(), TimeUnit.NANOSECONDS);
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | TimeoutException e) {
        break;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void stop() {
    alarms.stop();
    steps.stop();
    callbacks.stop();
  }
}
