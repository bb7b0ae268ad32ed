package dev.locksmith.bench;

import dev.locksmith.bench.load.Shape;
import java.util.stream.Stream;

/**
 * A ratio to report: our rate over the other's, or for {@link Bound#COST_AT_MOST} our time for a
 * cycle over the other's.
 */
record Goal(Trial ours, Trial other, Bound bound, double target) {
  enum Bound {
    RATE_AT_LEAST,
    COST_AT_MOST,
    NONE
  }

  static Goal rate(Shape shape, Contender ours, double atLeast, Contender other) {
    return new Goal(new Trial(ours, shape), new Trial(other, shape), Bound.RATE_AT_LEAST, atLeast);
  }

  static Goal cost(Shape shape, Contender ours, double atMost, Contender other) {
    return new Goal(new Trial(ours, shape), new Trial(other, shape), Bound.COST_AT_MOST, atMost);
  }

  static Goal report(Shape shape, Contender ours, Contender other) {
    return new Goal(new Trial(ours, shape), new Trial(other, shape), Bound.NONE, 0);
  }

  /** Compares a waiter's turn in a long queue with a plain cycle on the same backend. */
  static Goal serving(Contender ours, double atMost) {
    return new Goal(
        new Trial(ours, Shape.WAITERS),
        new Trial(ours, Shape.ONE_THREAD),
        Bound.COST_AT_MOST,
        atMost);
  }

  Stream<Trial> trials() {
    return Stream.of(ours, other);
  }

  Spread ratio(Results results) {
    return bound == Bound.COST_AT_MOST ? results.ratio(other, ours) : results.ratio(ours, other);
  }

  boolean isMetBy(double ratio) {
    return bound == Bound.COST_AT_MOST ? ratio <= target : ratio >= target;
  }
}
