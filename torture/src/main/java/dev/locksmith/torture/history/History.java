package dev.locksmith.torture.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.locksmith.torture.history.Event.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** All events of a run, in order of time. */
public final class History {
  /** How many permits every semaphore has. */
  public static final int PERMITS = 2;

  /** How late a loaded machine may do anything. */
  private static final long SLACK = TimeUnit.SECONDS.toNanos(4);

  /** From the first fault of a round until the store has recovered from all. */
  private record Trouble(long from, long until) {}

  final Promises promises;

  private final List<Event> events;
  private final List<Event> rigsEvents;
  private final List<LoggedCall> calls;
  private final List<Trouble> troubles = new ArrayList<>();
  private final long longestTtl;

  /** Takes the events in any order. One must be {@link Kind#PROMISED}. */
  public History(List<Event> unordered) {
    events = unordered.stream().sorted(Comparator.comparingLong(Event::time)).toList();
    rigsEvents = events.stream().filter(event -> event.call().equals(Event.RIG)).toList();
    promises = Promises.of(all(Kind.PROMISED).get(0));
    longestTtl =
        TimeUnit.MILLISECONDS.toNanos(
            all(Kind.CONNECTED).stream().mapToLong(event -> event.number(0)).max().orElse(0));
    Map<String, Long> deaths = new HashMap<>();
    all(Kind.KILLED).forEach(event -> deaths.put(event.word(0), event.time()));
    calls =
        events.stream()
            .filter(event -> !event.call().equals(Event.RIG))
            .collect(groupingBy(Event::call, LinkedHashMap::new, toList()))
            .entrySet()
            .stream()
            .map(
                call ->
                    new LoggedCall(
                        call.getValue(), deaths.getOrDefault(processOf(call.getKey()), end())))
            .toList();
    all(Kind.STRUCK)
        .forEach(fault -> troubles.add(new Trouble(fault.time(), recoveryAfter(fault))));
  }

  private static String processOf(String call) {
    return call.substring(0, call.indexOf('.'));
  }

  /** Returns the events of one kind. */
  public List<Event> all(Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).toList();
  }

  List<LoggedCall> callsOpenedBy(Kind kind) {
    return calls.stream().filter(call -> call.opening().kind() == kind).toList();
  }

  /** Returns the acquires of each name. */
  Map<String, List<LoggedCall>> acquiresByName() {
    Map<String, List<LoggedCall>> byName = new LinkedHashMap<>();
    for (LoggedCall call : callsOpenedBy(Kind.ASKED)) {
      call.names()
          .forEach(name -> byName.computeIfAbsent(name, none -> new ArrayList<>()).add(call));
    }
    return byName;
  }

  long end() {
    return events.get(events.size() - 1).time();
  }

  long longestTtl() {
    return longestTtl;
  }

  /**
   * Returns by when the store must have ended a lease or a hold of this length, which was last
   * asked for at that time. A fault can keep the request on its way until the repair.
   */
  long lapsedBy(long askedAt, long length) {
    long lasts = length * promises.stretch() + promises.lateBy().toNanos() + SLACK;
    long countsFrom = askedAt;
    for (Trouble trouble : troubles) {
      if (trouble.from() < (promises.restartsLeases() ? countsFrom + lasts : askedAt + SLACK)) {
        countsFrom = Math.max(countsFrom, trouble.until());
      }
    }
    return countsFrom + lasts;
  }

  /** Says whether a loss of this kind may have happened between the two times. */
  boolean mayHaveLost(Kind loss, long from, long until) {
    return rigsEvents.stream()
        .filter(event -> event.kind() == loss)
        .anyMatch(fault -> fault.time() <= until && recoveryAfter(fault) >= from);
  }

  private long recoveryAfter(Event fault) {
    return rigsEvents.stream()
        .filter(event -> event.kind() == Kind.RECOVERED)
        .mapToLong(Event::time)
        .filter(time -> time > fault.time())
        .findFirst()
        .orElse(end());
  }

  /** Returns the calls' events, with those of the rig from a little before them. */
  List<Event> excerpt(List<LoggedCall> shown) {
    List<Event> theirs = shown.stream().flatMap(call -> call.events().stream()).toList();
    long from = theirs.stream().mapToLong(Event::time).min().orElse(end()) - 2 * SLACK;
    long until = theirs.stream().mapToLong(Event::time).max().orElse(0);
    return events.stream()
        .filter(event -> event.time() >= from && event.time() <= until)
        .filter(event -> event.call().equals(Event.RIG) || theirs.contains(event))
        .toList();
  }
}
