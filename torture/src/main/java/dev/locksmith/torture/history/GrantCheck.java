package dev.locksmith.torture.history;

import dev.locksmith.LockInfo.Mode;
import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.Violation.Breach;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the grants of one name for overlap, the order of tokens, timed holds and eviction. */
final class GrantCheck {
  /** The time in which a call certainly had the lock. A pause can only have shortened it. */
  private record HeldSpan(LoggedCall call, long token, long from, long until) {
    /** The hold counts from the grant, which came after the request. */
    long holdsUntil() {
      return call.beganAt() + call.holdNanos();
    }
  }

  private final String name;
  private final List<HeldSpan> spans;
  private final List<LoggedCall> evictions;
  private final List<Violation> found = new ArrayList<>();

  private GrantCheck(History history, String name, List<LoggedCall> acquires) {
    this.name = name;
    spans =
        acquires.stream()
            .filter(call -> call.has(Kind.HELD))
            .map(call -> spanOf(call, name))
            .sorted(Comparator.comparingLong(HeldSpan::from))
            .toList();
    evictions =
        history.callsOpenedBy(Kind.EVICTING).stream()
            .filter(call -> call.opening().word(0).equals(name))
            .toList();
  }

  static List<Violation> violations(History history, String name, List<LoggedCall> acquires) {
    GrantCheck check = new GrantCheck(history, name, acquires);
    check.findIntruders();
    check.findFallingTokens();
    check.findSurvivors();
    return check.found;
  }

  private static HeldSpan spanOf(LoggedCall call, String name) {
    List<Event> held = call.all(Kind.HELD);
    long token = call.first(Kind.GRANTED).number(call.names().indexOf(name));
    return new HeldSpan(call, token, held.get(0).time(), held.get(held.size() - 1).time());
  }

  private void findIntruders() {
    List<HeldSpan> standing = new ArrayList<>();
    for (HeldSpan span : spans) {
      standing.removeIf(earlier -> Math.max(earlier.until(), earlier.holdsUntil()) < span.from());
      List<HeldSpan> rivals =
          standing.stream().filter(earlier -> earlier.call().conflictsWith(span.call())).toList();
      List<HeldSpan> holders = rivals.stream().filter(each -> each.until() >= span.from()).toList();
      List<HeldSpan> unevicted =
          rivals.stream().filter(each -> !mayBeEvicted(each, span.from())).toList();
      if (holders.size() >= span.call().capacity()) {
        report(Breach.OVERLAP, holders, span);
      } else if (unevicted.size() >= span.call().capacity()) {
        report(Breach.HOLD_ENDED_EARLY, unevicted, span);
      }
      standing.add(span);
    }
  }

  private boolean mayBeEvicted(HeldSpan span, long by) {
    return evictions.stream()
        .anyMatch(
            eviction -> eviction.beganAt() < by && eviction.endedAt() > span.call().beganAt());
  }

  /** Permits do not conflict one by one, so their tokens have no order. */
  private void findFallingTokens() {
    HeldSpan highest = null;
    HeldSpan highestWriter = null;
    for (HeldSpan span : spans) {
      Mode mode = span.call().mode();
      HeldSpan floor = mode == Mode.EXCLUSIVE ? highest : highestWriter;
      if (floor != null && floor.token() >= span.token()) {
        report(Breach.FALLING_TOKEN, List.of(floor), span);
      }
      highest = higher(highest, span);
      highestWriter = mode == Mode.EXCLUSIVE ? higher(highestWriter, span) : highestWriter;
    }
  }

  private static HeldSpan higher(@Nullable HeldSpan known, HeldSpan span) {
    return known == null || span.token() > known.token() ? span : known;
  }

  private void findSurvivors() {
    for (LoggedCall eviction : evictions) {
      for (HeldSpan span : spans) {
        if (eviction.has(Kind.EVICTED)
            && span.from() < eviction.beganAt()
            && span.until() > eviction.endedAt()) {
          found.add(Violation.of(Breach.OUTLIVED_EVICTION, name, List.of(span.call(), eviction)));
        }
      }
    }
  }

  private void report(Breach breach, List<HeldSpan> earlier, HeldSpan span) {
    List<LoggedCall> calls =
        Stream.concat(earlier.stream(), Stream.of(span)).map(HeldSpan::call).toList();
    found.add(new Violation(breach, name, calls.get(0).beganAt(), span.from(), calls));
  }
}
