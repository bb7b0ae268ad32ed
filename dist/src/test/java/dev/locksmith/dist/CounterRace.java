package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Shows with real {@code locksmithctl run} processes that a backend loses no update. */
final class CounterRace {
  /** The pause between reading and writing makes an overlap lose an update. */
  private static final String ADD_ONE =
      "n=$(cat count); sleep 0.02; echo $((n + 1)) >count; echo $LOCKSMITH_TOKEN >>tokens";

  private static final String CONTENDER =
      """
      for turn in $(seq "$2"); do
        locksmithctl run -b "$1" --wait forever "$4" -- sh -c "$3" || exit
      done
      """;

  private CounterRace() {}

  /**
   * Has several wrappers each add 1 to a counter in a file so many times. It fails unless the count
   * is right, the tokens rise, and nothing is printed on standard error.
   */
  static void run(String uri, int wrappers, int times) throws IOException {
    try (Sandbox box = new Sandbox()) {
      box.write("count", "0\n");
      String lock = box.dir.getFileName().toString();
      List<Launched> contenders =
          Stream.generate(() -> box.sh(CONTENDER, uri, Integer.toString(times), ADD_ONE, lock))
              .limit(wrappers)
              .toList();
      for (Launched contender : contenders) {
        contender.status(Duration.ofMinutes(10));
        contender.exitsQuietly(0);
      }
      assertThat(box.read("count").strip()).isEqualTo(Integer.toString(wrappers * times));
      assertThat(box.read("tokens").lines().map(Long::valueOf).toList())
          .hasSize(wrappers * times)
          .isSorted()
          .doesNotHaveDuplicates();
    }
  }
}
