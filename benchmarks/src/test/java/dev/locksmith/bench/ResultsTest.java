package dev.locksmith.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.bench.load.Sample;
import dev.locksmith.bench.load.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
  void theReportSaysWhichTargetsAreMissedAndWhichFailedToRun() {
    round(OURS, 200, 1);
    round(PEER, 100, 1);
    round(new Trial(Contender.LONG_QUEUE, Shape.ONE_THREAD), 100, 1);
    round(new Trial(Contender.SHORT_QUEUE, Shape.ONE_THREAD), 110, 1);
    results.attempt(
        new Trial(Contender.ADVISORY, Shape.ONE_THREAD),
        () -> {
          throw new IOException("no server");
        });
    assertThat(Tables.targets(Map.of(Row.ONE_THREAD, report(Row.ONE_THREAD, "here"))))
        .contains("Rate of Locksmith ÷ Redisson | 2× (2 to 2) | ≥ 2.5× | **no** |")
        .contains("÷ Advisory locks |  | ≥ 1× | **failed to run** |");
    assertThat(Tables.targets(Map.of(Row.WAITERS, report(Row.WAITERS, "here"))))
        .contains("10 waiters | 1.1× (1.1 to 1.1) | ≤ 1.2× | yes |");
  }

  @Test
  void rowsOfSeveralRunsReplaceTheTablesOfAPageAndNothingElse(@TempDir Path folder)
      throws IOException {
    for (Contender backend : List.of(Contender.ON_ETCD, Contender.ON_S3)) {
      round(new Trial(backend, Shape.ONE_THREAD), 1500, 1);
      round(new Trial(backend, Shape.WAITERS), backend == Contender.ON_S3 ? 500 : 1000, 1);
    }
    new KeptRows(folder).put(Row.SERVING_S3, report(Row.SERVING_S3, "Monday"));
    new KeptRows(folder).put(Row.SERVING_ETCD, report(Row.SERVING_ETCD, "Tuesday"));
    String page =
        "# A\n\n## Against the targets\n\nold\n\n## B\n\nkept\n\n## Rates and latencies\n\nold\n";
    assertThat(Tables.into(page, new KeptRows(folder).all()))
        .doesNotContain("old")
        .containsSubsequence(
            "# A\n\n## Against the targets\n\n",
            "- `serving-etcd`: Tuesday\n- `serving-s3`: Monday\n",
            "on etcd | 1.5× (1.5 to 1.5) | ≤ 2× | yes |",
            "time limit, with as few as 500 served | 3× (3 to 3) | ≤ 2× | **no** |",
            "\n\n## B\n\nkept\n\n## Rates and latencies\n\n| Work");
  }

  private RowReport report(Row row, String conditions) {
    Plan plan = new Plan();
    plan.targetsOnly = true;
    return Report.of(plan, row, results, conditions);
  }
}
