package dev.locksmith.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class SampleTest {
  @Test
  void joinsItsCallersAndSurvivesThePipe() throws Exception {
    Histogram busy = Sample.histogram();
    busy.recordValueWithCount(1_000, 40);
    Histogram starved = Sample.histogram();
    starved.recordValueWithCount(9_000_000, 10);

    Sample sent = Sample.of(List.of(busy, starved), 500_000_000).withOrder(false);

    assertThat(sent.rate()).isEqualTo(100);
    assertThat(sent.evenness()).isEqualTo(0.25);
    assertThat(Sample.parse(sent.toLine())).isEqualTo(sent);
  }
}
