package dev.locksmith.cli.ui;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.cli.ui.PacedQuery.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

/** When the store is asked, on a clock of the test's own. */
class PacedQueryTest {
  private long now;
  private int asked;
  private int rows;
  private boolean down;
  private Duration work = ofMillis(1);

  @Test
  void aSlowStoreIsAskedOnceAndHoldsNobodyUp() {
    List<Runnable> questions = new ArrayList<>();
    PacedQuery<Integer> watched = watch(Pace.ofLocks("redis"), questions::add);

    assertThat(read(watched).value()).isNull();
    assertThat(read(watched).value()).isNull();
    assertThat(questions).hasSize(1);
    questions.get(0).run();
    assertThat(read(watched).value()).isEqualTo(1);
  }

  @Test
  void aChangeDuringAQuestionHasItAskedAgain() {
    List<Runnable> questions = new ArrayList<>();
    PacedQuery<Integer> watched = watch(Pace.ofLocks("s3"), questions::add);
    read(watched);
    watched.expire();
    questions.get(0).run();

    read(watched);
    assertThat(questions).hasSize(2);
  }

  @Test
  void aFailureKeepsTheLastAnswerAndItsTime() {
    PacedQuery<Integer> watched = watch(Pace.ofLocks("redis"), Runnable::run);
    long readAt = read(watched).readAtNanos();

    down = true;
    watched.expire();
    assertThat(read(watched))
        .extracting(Reading::value, Reading::readAtNanos, Reading::failure)
        .containsExactly(1, readAt, "down");
  }

  @Test
  void anAnswerThatWaitedThroughAFailoverIsFreshAndCausesNoLongRest() {
    PacedQuery<Integer> watched = watch(Pace.ofLocks("locksmith"), Runnable::run);
    lookFor(ofSeconds(5), watched);

    work = ofSeconds(11);
    watched.expire();
    assertThat(read(watched).readAtNanos()).isEqualTo(now);
    work = ofMillis(1);
    assertThat(lookFor(ofSeconds(5), watched)).isEqualTo(5);
  }

  @Test
  void aStoreThatStaysSlowWorksAFifthOfTheTime() {
    PacedQuery<Integer> watched = watch(Pace.ofLocks("redis"), Runnable::run);
    work = ofSeconds(2);
    lookFor(ofSeconds(20), watched);

    assertThat(lookFor(ofSeconds(100), watched)).isBetween(9, 11);
  }

  @Test
  void aStoreThatBillsByTheRequestSendsAtMostFiveRowsASecond() {
    rows = 10_000;
    Duration day = Duration.ofDays(1);

    int listings = lookFor(day, watch(Pace.ofJobs("dynamodb"), Runnable::run));
    assertThat((listings - 1L) * rows).isBetween(1L, 5 * day.toSeconds());
  }

  private PacedQuery<Integer> watch(Pace pace, Executor threads) {
    return new PacedQuery<>(
        this::ask, answer -> rows, pace, new PacedQuery.QueryRunner(threads, () -> now));
  }

  private int ask() {
    now += work.toNanos();
    if (down) {
      throw new LockUnavailableException("down", null);
    }
    return ++asked;
  }

  /** Looks each second, as a page does, and returns how often the store was asked. */
  private int lookFor(Duration time, PacedQuery<Integer> watched) {
    int before = asked;
    for (long end = now + time.toNanos(); now < end; ) {
      now += ofSeconds(1).toNanos();
      read(watched);
    }
    return asked - before;
  }

  private static Reading<Integer> read(PacedQuery<Integer> watched) {
    PacedQuery.update(List.of(watched));
    return watched.latest();
  }
}
