package dev.locksmith.torture.history;

import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.Violation.Breach;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Checks that for each "busy" enough other calls may have had the lock. */
final class BusyCheck {
  /**
   * A call that is answered sooner has given up on no step, so none of its steps can land later.
   */
  private static final long PROMPT = TimeUnit.SECONDS.toNanos(1);

  private static final int SHOWN_RIVALS = 2;

  private final History history;
  private final Map<String, List<LoggedCall>> acquires;

  BusyCheck(History history) {
    this.history = history;
    acquires = history.acquiresByName();
  }

  List<Violation> violations() {
    List<Violation> found = new ArrayList<>();
    for (LoggedCall call : history.callsOpenedBy(Kind.ASKED)) {
      if (!call.has(Kind.BUSY)) {
        continue;
      }
      List<LoggedCall> rivals = rivalsOf(call);
      long others = rivals.stream().filter(rival -> !isOwnLeftover(rival, call)).count();
      if (others < call.capacity()) {
        found.add(
            Violation.of(
                rivals.size() < call.capacity() ? Breach.FALSE_BUSY : Breach.BUSY_WITH_OWN_LEFTOVER,
                String.join(",", call.names()),
                Stream.concat(
                        rivals.stream().skip(Math.max(0, rivals.size() - SHOWN_RIVALS)),
                        Stream.of(call))
                    .toList()));
      }
    }
    return found;
  }

  private List<LoggedCall> rivalsOf(LoggedCall call) {
    long answeredAt = call.endedAt();
    return call.names().stream()
        .flatMap(name -> acquires.getOrDefault(name, List.of()).stream())
        .filter(other -> other.beganAt() <= answeredAt && !other.id().equals(call.id()))
        .filter(other -> other.conflictsWith(call) && mayHoldUntil(other) >= call.beganAt())
        .distinct()
        .toList();
  }

  private long mayHoldUntil(LoggedCall call) {
    if (call.has(Kind.BUSY)
        && call.triesOnce()
        && call.names().size() == 1
        && isPrompt(call, Kind.BUSY)) {
      // Or two calls that were both told "busy" would excuse each other.
      return Long.MIN_VALUE;
    }
    boolean leftNoLease =
        call.has(Kind.RELEASED) && isPrompt(call, Kind.GRANTED) && !releaseMayBeLost(call);
    long leaseEnd =
        leftNoLease ? call.endedAt() : history.lapsedBy(call.endedAt(), history.longestTtl());
    return call.holdNanos() == 0
        ? leaseEnd
        : Math.max(leaseEnd, history.lapsedBy(call.endedAt(), call.holdNanos()));
  }

  private boolean releaseMayBeLost(LoggedCall call) {
    return call.has(Kind.RELEASED)
        && history.mayHaveLost(
            Kind.LOSING_RELEASES, call.endedAt(), call.endedAt() + history.longestTtl());
  }

  private static boolean isPrompt(LoggedCall call, Kind answer) {
    return call.first(answer).time() - call.beganAt() < PROMPT;
  }

  /** A client knows that nobody uses what its own earlier call has left, but for a timed hold. */
  private boolean isOwnLeftover(LoggedCall rival, LoggedCall call) {
    return rival.client().equals(call.client())
        && rival.endedAt() < call.beganAt()
        && !releaseMayBeLost(rival)
        && !(rival.holdNanos() > 0 && rival.has(Kind.GRANTED));
  }
}
