package dev.locksmith.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.bench.load.Sample;
import dev.locksmith.bench.load.Shape;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class ResultsTest {
  private static final Trial OURS = new Trial(Contender.LOCKSMITH, Shape.ONE_THREAD);
  private static final Trial PEER = new Trial(Contender.REDISSON, Shape.ONE_THREAD);

  private final Results results = new Results();

  private void round(Trial trial, long cycles, long nanosEach) {
    Histogram latencies = Sample.histogram();
    latencies.recordValueWithCount(nanosEach, cycles);
    results.add(trial, new Sample(latencies, 1_000_000_000, 1, true));
  }

  @Test
  void theMedianIgnoresAnOutlierAndTheRangeShowsIt() {
    assertThat(Spread.of(DoubleStream.of(900, 1, 2))).isEqualTo(new Spread(2, 1, 900));
    assertThat(Spread.of(DoubleStream.of(4, 900, 1, 2))).isEqualTo(new Spread(3, 1, 900));
  }

  @Test
  void figuresHaveThreeDigits() {
    assertThat(DoubleStream.of(123_456, 12.345, 0.8, 0).mapToObj(Spread::figure))
        .containsExactly("123,000", "12.3", "0.8", "0");
  }

  @Test
  void ratiosAreTakenRoundByRound() {
    LongStream.of(100, 300, 80).forEach(cycles -> round(OURS, cycles, 1));
    LongStream.of(50, 75, 10).forEach(cycles -> round(PEER, cycles, 1));
    assertThat(results.ratio(OURS, PEER)).isEqualTo(new Spread(4, 2, 8));
  }

  @Test
  void percentilesCoverTheCyclesOfAllRounds() {
    round(OURS, 980, 10_000);
    round(OURS, 20, 5_000_000);
    assertThat(results.micros(OURS, 50)).isBetween(10.0, 10.1);
    assertThat(results.micros(OURS, 99)).isBetween(5_000.0, 5_050.0);
  }

  @Test
  void theReportSaysWhichTargetsAreMissed() {
    Plan plan = new Plan();
    plan.rows = List.of(Row.ONE_THREAD, Row.WAITERS);
    plan.targetsOnly = true;
    round(OURS, 200, 1);
    round(PEER, 100, 1);
    round(new Trial(Contender.LONG_QUEUE, Shape.ONE_THREAD), 100, 1);
    round(new Trial(Contender.SHORT_QUEUE, Shape.ONE_THREAD), 110, 1);
    assertThat(Report.markdown(plan, results))
        .contains("Rate of Locksmith ÷ Redisson | 2× (2 to 2) | ≥ 2.5× | **no** |")
        .contains("10 waiters | 1.1× (1.1 to 1.1) | ≤ 1.2× | yes |");
  }
}
