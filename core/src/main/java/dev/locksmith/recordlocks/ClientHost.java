package dev.locksmith.recordlocks;

import dev.locksmith.support.Daemons;
import dev.locksmith.support.ServerClock;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.LongBinaryOperator;
import java.util.function.LongSupplier;

/**
 * What locks on records take from the host that they run on, which a simulation replaces.
 *
 * @param steadyTime takes the most that the store's clock showed and the {@code nanoTime} of the
 *     request, and gives {@link StoreTime#steady}
 * @param longestTurn for how long one of {@link ReaderTurns} may hold up the next
 */
record ClientHost(
    LongSupplier nanoTime,
    LongBinaryOperator steadyTime,
    Random random,
    Executor background,
    Duration longestTurn) {
  static ClientHost real() {
    ServerClock clock = new ServerClock();
    return new ClientHost(
        System::nanoTime,
        (storeTime, sentNanos) -> {
          clock.observe(storeTime, sentNanos);
          return clock.steadyTime();
        },
        new Random(),
        task -> Daemons.start("prune", task),
        Duration.ofSeconds(1));
  }
}
