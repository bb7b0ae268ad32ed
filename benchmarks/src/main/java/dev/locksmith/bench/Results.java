package dev.locksmith.bench;

import dev.locksmith.bench.load.Sample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** The samples of every trial, in the order of their rounds. */
final class Results {
  interface Work {
    void run() throws Exception;
  }

  private final Map<Trial, List<Sample>> samples = new HashMap<>();
  private final Set<Trial> failed = new HashSet<>();

  /** The server's heap for each held lock beside its name, once {@link Row#HELD} has run. */
  double heapBytesPerLock;

  /** Does work for a trial. A failure ends that trial, and no other. */
  void attempt(Trial trial, Work work) {
    try {
      if (!hasFailed(trial)) {
        work.run();
      }
    } catch (Exception e) {
      failed.add(trial);
      System.err.printf("Failed: %s, %s: %s%n", trial.contender().label, trial.shape().label, e);
    }
  }

  boolean hasFailed(Trial trial) {
    return failed.contains(trial);
  }

  void add(Trial trial, Sample sample) {
    samples.computeIfAbsent(trial, unused -> new ArrayList<>()).add(sample);
  }

  List<Sample> of(Trial trial) {
    return Objects.requireNonNull(samples.get(trial));
  }

  Spread rate(Trial trial) {
    return Spread.of(of(trial).stream().mapToDouble(Sample::rate));
  }

  /** Divides round by round, so that a slow spell of the machine counts against both. */
  Spread ratio(Trial above, Trial below) {
    return Spread.of(
        IntStream.range(0, Math.min(of(above).size(), of(below).size()))
            .mapToDouble(round -> of(above).get(round).rate() / of(below).get(round).rate()));
  }

  /** Returns a percentile of the cycles of all rounds together. */
  double micros(Trial trial, double percentile) {
    Histogram all = Sample.histogram();
    of(trial).forEach(sample -> all.add(sample.latencies()));
    return all.getValueAtPercentile(percentile) / 1e3;
  }

  long fewestCycles(Trial trial) {
    return of(trial).stream().mapToLong(each -> each.latencies().getTotalCount()).min().orElse(0);
  }

  long roundsInOrder(Trial trial) {
    return of(trial).stream().filter(Sample::inOrder).count();
  }

  double evenness(Trial trial) {
    return Spread.of(of(trial).stream().mapToDouble(Sample::evenness)).median();
  }
}
