package dev.locksmith.torture.history;

import java.util.List;

/**
 * A promise that the history shows to be broken.
 *
 * @param breach which kind
 * @param subject the lock, period or count
 * @param from when the store took what it then failed to keep
 * @param until when that showed
 * @param calls those that show it
 */
record Violation(Breach breach, String subject, long from, long until, List<LoggedCall> calls) {
  /** The kinds of violation. */
  enum Breach {
    OVERLAP,
    FALLING_TOKEN,
    HOLD_ENDED_EARLY,
    OUTLIVED_EVICTION,
    FALSE_BUSY,
    BUSY_WITH_OWN_LEFTOVER,
    LEFTOVER,
    RAN_TWICE,
    FAILED_IN_SILENCE,
    FALSE_SUCCESS,
    STALE_COUNT,
    TWO_WINNERS,
    FALSE_CONFLICT,
    VACUOUS;

    /**
     * Says whether a store that restarts without its data can cause it. Such a store waits out its
     * leases and floors its tokens, so it can cause no overlap and no falling token.
     */
    boolean followsFromForgetting() {
      return this == HOLD_ENDED_EARLY || this == RAN_TWICE || this == FAILED_IN_SILENCE;
    }
  }

  /** Spans the time from the first call's start to the last one's end. */
  static Violation of(Breach breach, String subject, List<LoggedCall> calls) {
    return new Violation(
        breach,
        subject,
        calls.stream().mapToLong(LoggedCall::beganAt).min().orElse(0),
        calls.stream()
            .flatMap(call -> call.events().stream())
            .mapToLong(Event::time)
            .max()
            .orElse(0),
        calls);
  }
}
