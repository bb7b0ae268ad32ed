package dev.locksmith.torture.history;

import static java.util.stream.Collectors.groupingBy;

import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.Violation.Breach;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Checks that no period ran too often, and that none failed without a word. */
final class JobCheck {
  private final History history;
  private final Map<String, List<LoggedCall>> attempts;
  private final List<Violation> found = new ArrayList<>();

  private JobCheck(History history) {
    this.history = history;
    attempts =
        history.callsOpenedBy(Kind.ASKED).stream()
            .filter(call -> call.has(Kind.STARTED))
            .collect(groupingBy(call -> periodOf(call.first(Kind.STARTED))));
  }

  static List<Violation> violations(History history) {
    JobCheck check = new JobCheck(history);
    check.attempts.forEach(check::findRepeats);
    if (history.promises.keepsRecords()) {
      check.findSilence();
      check.findFalseSuccesses();
    }
    return check.found;
  }

  /** Gives the job and its period, which sort by time within a job. */
  static String periodOf(Event event) {
    return event.word(0) + " " + event.word(1);
  }

  private void findRepeats(String period, List<LoggedCall> ofPeriod) {
    long allowed = 1 + ofPeriod.get(0).first(Kind.STARTED).number(3);
    long lastNeeded =
        ofPeriod.stream()
            .filter(attempt -> attempt.has(Kind.SETTLED))
            .mapToLong(JobCheck::numberOf)
            .min()
            .orElse(allowed);
    if (ofPeriod.stream().map(JobCheck::numberOf).distinct().count() < ofPeriod.size()
        || ofPeriod.stream().anyMatch(each -> numberOf(each) > Math.min(allowed, lastNeeded))) {
      found.add(Violation.of(Breach.RAN_TWICE, period, ofPeriod));
    }
  }

  private static long numberOf(LoggedCall attempt) {
    return attempt.first(Kind.STARTED).number(2);
  }

  /** A call that has no error needs a success, or an entry that says otherwise. */
  private void findSilence() {
    NavigableSet<String> accountedFor = new TreeSet<>();
    attempts.keySet().stream().filter(this::hasSucceeded).forEach(accountedFor::add);
    history.all(Kind.RECORDED).stream()
        .filter(entry -> !List.of("RUNNING", "SUCCEEDED").contains(entry.word(3)))
        .forEach(entry -> accountedFor.add(periodOf(entry)));
    long lastAudit = history.all(Kind.AUDITED).stream().mapToLong(Event::time).max().orElse(0);
    for (LoggedCall call : history.callsOpenedBy(Kind.CALLED)) {
      // Only a run that broke off has calls after its last audit.
      if (!call.has(Kind.ANSWERED) || call.endedAt() > lastAudit) {
        continue;
      }
      // A call that is older than its period takes a later one.
      String first = periodOf(call.opening());
      String last = call.opening().word(0) + " " + call.first(Kind.ANSWERED).word(1);
      if (accountedFor.subSet(first, true, last, true).isEmpty()) {
        found.add(
            new Violation(
                Breach.FAILED_IN_SILENCE, first, call.beganAt(), seenBy(call), List.of(call)));
      }
    }
  }

  /** Returns when an audit has seen how the call's period ended, if the store kept that. */
  private long seenBy(LoggedCall call) {
    long settledAt = history.lapsedBy(call.endedAt(), history.longestTtl());
    return history.callsOpenedBy(Kind.AUDITING).stream()
        .filter(audit -> audit.beganAt() > settledAt && audit.has(Kind.AUDITED))
        .mapToLong(audit -> audit.first(Kind.AUDITED).time())
        .min()
        .orElse(history.end());
  }

  private void findFalseSuccesses() {
    for (LoggedCall audit : history.callsOpenedBy(Kind.AUDITING)) {
      for (Event entry : audit.all(Kind.RECORDED)) {
        if (entry.word(3).equals("SUCCEEDED") && !hasSucceeded(periodOf(entry))) {
          found.add(Violation.of(Breach.FALSE_SUCCESS, periodOf(entry), List.of(audit)));
        }
      }
    }
  }

  private boolean hasSucceeded(String period) {
    return attempts.getOrDefault(period, List.of()).stream()
        .anyMatch(attempt -> attempt.has(Kind.SUCCEEDED));
  }
}
