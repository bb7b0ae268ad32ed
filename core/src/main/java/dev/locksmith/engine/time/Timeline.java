package dev.locksmith.engine.time;

import dev.locksmith.spi.Moment;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The engine's clocks, timers, chance and threads, which the simulation replaces with its own. */
public interface Timeline {
  /** A timer that can be set again and again. */
  interface Alarm {
    /** Rings once at this {@link #nanoTime}, instead of any time set before. */
    void setAt(long nanos);

    void cancel();
  }

  Moment now();

  long nanoTime();

  /** Returns the wall clock of {@link #now}. */
  default Clock wallClock(ZoneId zone) {
    InstantSource source = () -> Instant.ofEpochMilli(now().wallMillis());
    return source.withZone(zone);
  }

  RandomGenerator random();

  /** Makes an alarm that is not set. The action must not block, and must bear a late ring. */
  Alarm alarm(Runnable action);

  /** Runs the engine's own next step on another stack. The step must not block. */
  void soon(Runnable step);

  /** Runs a user's code where it can hold up nothing else, not even other users' code. */
  void callBack(Runnable action);

  /**
   * Logs the warning, unless it is null, once the garbage collector has found the object
   * unreachable, but only while the returned value is still reachable. A simulation logs nothing.
   */
  default Object warnWhenUnreachable(Object object, Supplier<@Nullable String> warning) {
    return warning;
  }

  /** Gives an answer that may be about to come a moment, before its caller parks. */
  default void lookOutFor(CompletableFuture<?> answer) {}

  /** Waits until the future is done or the time is up. An interrupt is kept for later. */
  void awaitDone(CompletableFuture<?> future, long nanos);

  void stop();
}
