package dev.locksmith.bench.load;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs a load until its rate has stopped rising and this JVM's compiler has little left to do. */
final class WarmUp {
  private static final Duration SLICE = Duration.ofMillis(500);
  private static final int CALM_SLICES = 3;
  private static final double RISE = 1.05;
  private static final double COMPILERS_SHARE = 0.1;

  private WarmUp() {}

  /** Returns the last slice. Only time under load counts towards {@code atMost}. */
  static Sample run(Load load, Shape shape, Duration atMost) throws Exception {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long nanosLeft = atMost.toNanos();
    double best = 0;
    int calm = 0;
    Sample slice;
    do {
      long compiledBefore = compiler.getTotalCompilationTime();
      slice = load.run(shape, Duration.ofNanos(Math.min(nanosLeft, SLICE.toNanos())));
      long compiling =
          TimeUnit.MILLISECONDS.toNanos(compiler.getTotalCompilationTime() - compiledBefore);
      boolean steady = slice.rate() <= best * RISE && compiling <= slice.nanos() * COMPILERS_SHARE;
      calm = steady ? calm + 1 : 0;
      best = Math.max(best, slice.rate());
      nanosLeft -= slice.nanos();
    } while (calm < CALM_SLICES && nanosLeft > 0);
    return slice;
  }
}
