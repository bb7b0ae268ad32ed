package dev.locksmith.cli.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "500ms, PT0.5S", "30s, PT30S", "5m, PT5M", "1h30m, PT90M", "1d, PT24H", "1m5ms, PT60.005S",
    "1.5h, PT90M", "45, PT45S", "0.25, PT0.25S", "0, PT0S", "PT2M, PT2M", "p1dt1h, PT25H"
  })
  void readsEveryForm(String text, Duration expected) {
    assertThat(Durations.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "soon", "-5s", "-PT5S", "1h30", "30m1h", "1M", "P1M", "1,5s", "999999999999d"})
  void refusesWhatIsNoneOrAmbiguous(String text) {
    assertThatThrownBy(() -> Durations.parse(text)).isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({"PT0.04S, 40ms", "PT59.9S, 59s", "PT61S, 1m1s", "PT1H1S, 1h", "PT49H59M, 2d1h"})
  void showsTheTwoLargestUnits(Duration duration, String expected) {
    assertThat(Durations.format(duration)).isEqualTo(expected);
  }
}
