package dev.locksmith.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** The median of some rounds, with the lowest and the highest. */
record Spread(double median, double lowest, double highest) {
  static Spread of(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    int count = sorted.length;
    return new Spread(
        (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[0], sorted[count - 1]);
  }

  /** Rounds to three digits, which is more than two runs agree on. */
  static String figure(double value) {
    BigDecimal rounded = new BigDecimal(value, new MathContext(3)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }

  String text(String unit) {
    return figure(median) + unit + " (" + figure(lowest) + " to " + figure(highest) + ")";
  }
}
