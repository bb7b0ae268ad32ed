package dev.locksmith.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Lines up the calls that one holder makes side by side for a lock that it has. Each runs under the
 * holder's lease, so the store cannot keep them apart.
 */
final class SiblingTurns {
  /** One call's place in the lines of all its names. It must be ended, whether it came or not. */
  static final class Place {
    private final CompletableFuture<Void> ahead;
    private final CompletableFuture<Boolean> ended;

    private Place(CompletableFuture<Void> ahead, CompletableFuture<Boolean> ended) {
      this.ahead = ahead;
      this.ended = ended;
    }

    /** Completes with true when it is this call's turn, or with false after the wait. */
    CompletableFuture<Boolean> turnWithin(long nanos) {
      return ahead.thenApply(passed -> true).completeOnTimeout(false, nanos, TimeUnit.NANOSECONDS);
    }

    void end() {
      ended.complete(true);
    }
  }

  /** For each name, what completes when its line is empty. */
  private final Map<String, CompletableFuture<Void>> lines = new ConcurrentHashMap<>();

  /** Joins the line of each name in the given holder. */
  static Place join(Map<String, SiblingTurns> holders) {
    return holders.isEmpty()
        ? new Place(CompletableFuture.allOf(), new CompletableFuture<>())
        : joinAtOnce(holders);
  }

  /** Two calls are in the same order in every line, so neither can wait for the other in turn. */
  private static synchronized Place joinAtOnce(Map<String, SiblingTurns> holders) {
    List<CompletableFuture<Void>> last = new ArrayList<>();
    holders.forEach(
        (name, holder) -> last.add(holder.lines.getOrDefault(name, CompletableFuture.allOf())));
    Place place =
        new Place(
            CompletableFuture.allOf(last.toArray(CompletableFuture<?>[]::new)),
            new CompletableFuture<>());
    CompletableFuture<Void> passed = CompletableFuture.allOf(place.ahead, place.ended);
    holders.forEach((name, holder) -> holder.lines.put(name, passed));
    var unused =
        passed.thenRun(() -> holders.forEach((name, holder) -> holder.lines.remove(name, passed)));
    return place;
  }
}
