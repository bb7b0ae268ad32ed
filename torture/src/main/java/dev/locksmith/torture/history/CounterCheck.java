package dev.locksmith.torture.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.Violation.Breach;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Checks that the record in which clients count up by compare-and-set is linearizable. */
final class CounterCheck {
  /** Shows that the record had this count, from this writer, at some time in the call. */
  private record Sighting(LoggedCall call, long count, String writer, long at) {}

  private final List<Sighting> sightings = new ArrayList<>();
  private final List<LoggedCall> writes;
  private final List<Violation> found = new ArrayList<>();

  private CounterCheck(History history) {
    writes = history.callsOpenedBy(Kind.WRITING);
    for (LoggedCall call : history.callsOpenedBy(Kind.READING)) {
      for (Event read : call.all(Kind.READ)) {
        sightings.add(new Sighting(call, read.number(0), read.word(1), read.time()));
      }
    }
    for (LoggedCall write : writes) {
      for (Event won : write.all(Kind.WON)) {
        sightings.add(new Sighting(write, countOf(write), write.id(), won.time()));
      }
    }
    sightings.sort(Comparator.comparingLong(Sighting::at));
  }

  static List<Violation> violations(History history) {
    CounterCheck check = new CounterCheck(history);
    check.findStaleSightings();
    Map<Long, List<Sighting>> seen = check.sightings.stream().collect(groupingBy(Sighting::count));
    check.writes.stream()
        .collect(groupingBy(CounterCheck::countOf))
        .forEach(
            (count, rivals) -> check.judge(count, rivals, seen.getOrDefault(count, List.of())));
    return check.found;
  }

  private static long countOf(LoggedCall write) {
    return write.opening().number(0);
  }

  /** Once a count has been seen, no later read gives less, and no later write wins it again. */
  private void findStaleSightings() {
    NavigableMap<Long, Sighting> highestByTime = new TreeMap<>();
    for (Sighting sighting : sightings) {
      Map.Entry<Long, Sighting> known = highestByTime.lowerEntry(sighting.call().beganAt());
      long before = sighting.count() - (sighting.call().has(Kind.WON) ? 1 : 0);
      if (known != null && before < known.getValue().count()) {
        report(
            Breach.STALE_COUNT,
            sighting.count(),
            List.of(known.getValue().call(), sighting.call()));
      }
      if (highestByTime.isEmpty()
          || sighting.count() > highestByTime.lastEntry().getValue().count()) {
        highestByTime.put(sighting.at(), sighting);
      }
    }
  }

  private void judge(long count, List<LoggedCall> rivals, List<Sighting> seen) {
    Set<String> winners = seen.stream().map(Sighting::writer).collect(toSet());
    if (winners.size() > 1) {
      report(Breach.TWO_WINNERS, count, seen.stream().map(Sighting::call).toList());
    }
    for (LoggedCall write : rivals) {
      if (write.has(Kind.BEATEN)
          && (winners.contains(write.id()) || !hadRival(write, rivals, winners))) {
        report(Breach.FALSE_CONFLICT, count, rivals);
      }
    }
  }

  /**
   * Says whether the winner, or where none was seen any other write, began before this one ended.
   */
  private static boolean hadRival(LoggedCall loser, List<LoggedCall> rivals, Set<String> winners) {
    return rivals.stream()
        .filter(other -> other.beganAt() <= loser.first(Kind.BEATEN).time())
        .map(LoggedCall::id)
        .anyMatch(id -> winners.isEmpty() ? !id.equals(loser.id()) : winners.contains(id));
  }

  private void report(Breach breach, long count, List<LoggedCall> calls) {
    found.add(Violation.of(breach, "count " + count, calls));
  }
}
