package dev.locksmith.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.spi.Moment;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class LeaseClockTest {
  private static final long SECOND = 1_000_000_000;

  /** The monotonic clock may start anywhere, and so overflow during a lease. */
  @Property(seed = "1")
  void theDeadlineComesBeforeTheStoresAndAfterTwoRenewalsAreDue(
      @ForAll long sent, @ForAll @LongRange(min = SECOND, max = 60 * SECOND) long ttl) {
    LeaseClock clock =
        new LeaseClock(ttl, new Moment(sent, 0), null, new Moment(sent + ttl / 4, 0));
    assertThat(clock.deadline() - sent).isBetween(ttl * 2 / 3, ttl * 99 / 100);
    assertThat(clock.renewalDueAt() - sent).isEqualTo(ttl / 3);
    assertThat(clock.isCapped()).isFalse();
  }

  @Property(seed = "1")
  void anOlderAnswerChangesNothingAndNoRenewalPassesTheCap(@ForAll long start) {
    Moment granted = new Moment(start, 0);
    LeaseClock clock = new LeaseClock(10 * SECOND, granted, Duration.ofSeconds(15), granted);
    clock.renewed(new Moment(start + 4 * SECOND, 0));
    long deadline = clock.deadline();
    clock.renewed(new Moment(start + 3 * SECOND, 0));
    assertThat(clock.deadline()).isEqualTo(deadline);
    clock.renewed(new Moment(start + 9 * SECOND, 0));
    assertThat(clock.deadline() - start).isEqualTo(15 * SECOND);
  }

  @Test
  void extremeWaitsNeitherOverflowNorGoNegative() {
    assertThat(Patience.nanos(Duration.ofSeconds(Long.MAX_VALUE))).isEqualTo(Patience.FOREVER);
    assertThat(Patience.nanos(Duration.ofSeconds(Long.MIN_VALUE))).isZero();
  }
}
