package dev.locksmith.torture.history;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.Violation.Breach;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What all checks make of a history. */
public final class HistoryVerdict {
  private static final int SHOWN_OF_A_KIND = 3;

  final List<Violation> violations = new ArrayList<>();

  /** Those that a restart of a store that forgets explains. */
  final List<Violation> allowed = new ArrayList<>();

  private final History history;
  private final Tally tally;

  /** Runs the checks. */
  public HistoryVerdict(List<Event> events) {
    history = new History(events);
    tally = Tally.of(events);
    List<Violation> found = new ArrayList<>();
    history
        .acquiresByName()
        .forEach((name, calls) -> found.addAll(GrantCheck.violations(history, name, calls)));
    found.addAll(new BusyCheck(history).violations());
    found.addAll(JobCheck.violations(history));
    found.addAll(CounterCheck.violations(history));
    for (LoggedCall left : history.callsOpenedBy(Kind.LEFT_OVER)) {
      found.add(Violation.of(Breach.LEFTOVER, left.opening().word(0), List.of(left)));
    }
    if (tally.isVacuous()) {
      found.add(Violation.of(Breach.VACUOUS, tally.toString(), List.of()));
    }
    found.forEach(each -> (isAllowed(each) ? allowed : violations).add(each));
  }

  private boolean isAllowed(Violation violation) {
    return violation.breach().followsFromForgetting()
        && history.mayHaveLost(Kind.FORGETTING, violation.from(), violation.until());
  }

  /** Says whether the store kept all its promises. */
  public boolean isClean() {
    return violations.isEmpty();
  }

  /** Returns the run's figures in one line. */
  public String summary() {
    Map<String, Long> faults =
        history.all(Kind.STRUCK).stream()
            .collect(groupingBy(fault -> fault.word(0), TreeMap::new, counting()));
    return "%d faults %s; %d grants, %d busy, %d leases lost, %d evictions, %d periods, %d counts; %d allowed losses %s; %d violations %s"
        .formatted(
            tally.faults(),
            faults,
            tally.grants(),
            history.all(Kind.BUSY).size(),
            history.all(Kind.LOST).size(),
            history.all(Kind.EVICTED).size(),
            tally.periods(),
            history.all(Kind.WON).size(),
            allowed.size(),
            kindsOf(allowed),
            violations.size(),
            kindsOf(violations))
        .replace(" {}", "");
  }

  private static Map<Breach, Long> kindsOf(List<Violation> some) {
    return some.stream().collect(groupingBy(Violation::breach, TreeMap::new, counting()));
  }

  /** Returns the first violations of each kind, with their events in seconds of the run. */
  public String details() {
    long start = history.all(Kind.PROMISED).get(0).time();
    StringBuilder text = new StringBuilder();
    for (Breach breach : Breach.values()) {
      for (Violation violation :
          violations.stream()
              .filter(each -> each.breach() == breach)
              .limit(SHOWN_OF_A_KIND)
              .toList()) {
        text.append(breach).append(": ").append(violation.subject()).append('\n');
        for (Event event : history.excerpt(violation.calls())) {
          text.append(String.format(Locale.ROOT, "%10.3f", (event.time() - start) / 1e9))
              .append(event.toString().replaceFirst("\\S+", ""))
              .append('\n');
        }
      }
    }
    return text.toString();
  }
}
