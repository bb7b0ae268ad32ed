package dev.locksmith.client.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A writer that has a batch to send every millisecond, in made-up time. */
class YieldingTest {
  private static final long MILLI = 1_000_000;

  private long now = Long.MAX_VALUE - 100 * MILLI;
  private final Yielding yielding = new Yielding(now);

  private boolean write(long yieldNanos, int requestsAdded) {
    now += MILLI;
    boolean yields = yielding.pays(now);
    if (yields) {
      yielding.took(now, now + yieldNanos, requestsAdded);
      now += yieldNanos;
    }
    return yields;
  }

  private long yieldsIn(int writes, long yieldNanos, int requestsAdded) {
    return IntStream.range(0, writes).filter(i -> write(yieldNanos, requestsAdded)).count();
  }

  @Test
  void theTimeOfManyCallersIsNoSignOfABusyHost() {
    assertThat(yieldsIn(1_000, MILLI, 100)).isEqualTo(1_000);
  }

  @Test
  void occasionalPausesAreNoSignEither() {
    for (int i = 0; i < 50; i++) {
      assertThat(write(1_000 * MILLI, 3)).isTrue();
      assertThat(yieldsIn(20, MILLI / 50, 3)).isEqualTo(20);
    }
  }

  @Test
  void itRestsWhileOtherWorkTakesTheTimeAndResumesAfterwards() {
    assertThat(yieldsIn(10_000, 3 * MILLI, 3)).isLessThan(100);
    yieldsIn(10_000, MILLI / 50, 3);
    assertThat(yieldsIn(100, MILLI / 50, 3)).isEqualTo(100);
  }
}
