package dev.locksmith.torture.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.torture.history.Violation.Breach;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each history is a line for each call: its process, and then its events with their times in
 * seconds. Changing one passage turns it from a good history into a bad one.
 */
class HistoryVerdictTest {
  private record Pair(Breach breach, String good, String passage, String changedTo) {
    String bad() {
      assertThat(good).containsOnlyOnce(passage);
      return good.replace(passage, changedTo);
    }
  }

  /** A ttl of 2 s, and enough work that no history is vacuous by chance. */
  private static final String PREAMBLE =
      """
      rig 0 PROMISED 1 0 false true
      w 0 CONNECTED 2000
      w 0 ASKED EXCLUSIVE first 0 0; 0 STARTED first p0 1 0; 0 GRANTED 1
      """
          + "w 0 ASKED SHARED other 0 0; 0 GRANTED 1\n".repeat(6);

  private static final String TWO_WRITERS =
      """
      x 1 ASKED EXCLUSIVE a 0 0; 1 GRANTED 5; 1 HELD; 2 HELD; 2 RELEASED
      y 1 ASKED EXCLUSIVE b,a 0 3000; 3 GRANTED 1 6; 3 HELD
      """;

  private static final String READERS =
      """
      x 1 ASKED SHARED a 0 0; 1 GRANTED 6; 1 HELD; 3 HELD
      y 2 ASKED SHARED a 0 0; 2 GRANTED 5; 2 HELD
      z 4 ASKED EXCLUSIVE a 0 0; 4 GRANTED 7; 4 HELD
      """;

  private static final String PERMITS =
      """
      x 1 ASKED PERMIT a 0 0; 1 GRANTED 7; 1 HELD; 5 HELD; 5 RELEASED
      y 2 ASKED PERMIT a 0 0; 2 GRANTED 6; 2 HELD; 3 HELD; 3 RELEASED
      z 2.5 ASKED PERMIT a 0 0; 2.6 BUSY
      z 4 ASKED PERMIT a 0 0; 4 GRANTED 5; 4 HELD
      """;

  private static final String EVICTED_HOLD =
      """
      x 1 ASKED EXCLUSIVE a 9000 0; 1 GRANTED 5; 1 HELD; 2 HELD; 2 LOST
      z 1.5 EVICTING a; 3 EVICTED
      y 5 ASKED EXCLUSIVE a 0 0; 5 GRANTED 6; 5 HELD
      """;

  private static final String BUSY_AFTER_A_LOSS =
      """
      x 1 ASKED EXCLUSIVE a 0 0; 1 GRANTED 5; 1 HELD; 2 LOST
      y 3 ASKED EXCLUSIVE a 0 0; 3 BUSY
      """;

  private static final String BUSY_AFTER_A_FAULT =
      """
      x 1 ASKED EXCLUSIVE a 0 0; 2 FAILED
      rig 0.5 STRUCK mute-client x; 20 RECOVERED
      y 21 ASKED EXCLUSIVE a 0 0; 21 BUSY
      """;

  private static final String RETRIED =
      """
      x 1 ASKED EXCLUSIVE j 0 0; 1 STARTED j p1 1 1
      y 3 ASKED EXCLUSIVE j 0 0; 3 STARTED j p1 2 1; 4 SUCCEEDED; 4 SETTLED
      z 1 CALLED j p1; 4 ANSWERED ELSEWHERE p1
      z 9 AUDITING; 9 RECORDED j p1 2 SUCCEEDED; 9 AUDITED
      """;

  private static final String DIED =
      """
      x 1 ASKED EXCLUSIVE j 0 0; 1 STARTED j p1 1 0
      z 1 CALLED j p1; 1 ANSWERED ELSEWHERE p1
      z 9 AUDITING; 9 RECORDED j p1 1 DIED; 9 AUDITED
      """;

  private static final String COUNTED =
      """
      x 1 WRITING 1; 5 WON
      y 2 WRITING 1; 4 BEATEN
      z 3 READING; 6 READ 0 none
      """;

  static Stream<Pair> pairs() {
    return Stream.of(
        new Pair(Breach.OVERLAP, TWO_WRITERS, "2 HELD; 2 RELEASED", "4 HELD"),
        new Pair(Breach.OVERLAP, READERS, "3 HELD", "5 HELD"),
        new Pair(Breach.OVERLAP, PERMITS, "3 HELD; 3 RELEASED", "5 HELD"),
        new Pair(Breach.FALLING_TOKEN, TWO_WRITERS, "GRANTED 1 6", "GRANTED 6 5"),
        new Pair(Breach.FALLING_TOKEN, READERS, "GRANTED 7", "GRANTED 6"),
        new Pair(Breach.HOLD_ENDED_EARLY, TWO_WRITERS, "EXCLUSIVE a 0", "EXCLUSIVE a 2001"),
        new Pair(Breach.HOLD_ENDED_EARLY, EVICTED_HOLD, "1.5 EVICTING a; 3", "0 EVICTING a; 0.5"),
        new Pair(Breach.OUTLIVED_EVICTION, EVICTED_HOLD, "2 HELD; 2 LOST", "4 HELD"),
        new Pair(Breach.FALSE_BUSY, BUSY_AFTER_A_LOSS, "LOST", "RELEASED"),
        new Pair(Breach.FALSE_BUSY, BUSY_AFTER_A_FAULT, "20 RECOVERED", "3 RECOVERED"),
        new Pair(Breach.FALSE_BUSY, BUSY_AFTER_A_FAULT, "2 FAILED", "1 BUSY"),
        new Pair(
            Breach.FALSE_BUSY,
            PERMITS,
            "2.5 ASKED PERMIT a 0 0; 2.6",
            "3.5 ASKED PERMIT a 0 0; 3.6"),
        new Pair(Breach.BUSY_WITH_OWN_LEFTOVER, BUSY_AFTER_A_LOSS, "y 3", "x 3"),
        new Pair(Breach.LEFTOVER, "x 9 RESTING", "RESTING", "LEFT_OVER a"),
        new Pair(Breach.RAN_TWICE, RETRIED, "STARTED j p1 2", "STARTED j p1 1"),
        new Pair(Breach.RAN_TWICE, RETRIED, "STARTED j p1 2", "STARTED j p1 3"),
        new Pair(Breach.RAN_TWICE, RETRIED, "j p1 1 1", "j p1 1 1; 2 SUCCEEDED; 2 SETTLED"),
        new Pair(Breach.FAILED_IN_SILENCE, DIED, "1 DIED", "1 RUNNING"),
        new Pair(Breach.FAILED_IN_SILENCE, DIED, "RECORDED j p1", "RECORDED j p2"),
        new Pair(Breach.FALSE_SUCCESS, RETRIED, "RECORDED j p1", "RECORDED j p2"),
        new Pair(Breach.STALE_COUNT, COUNTED, "3 READING", "5.5 READING"),
        new Pair(Breach.TWO_WINNERS, COUNTED, "BEATEN", "WON"),
        new Pair(Breach.FALSE_CONFLICT, COUNTED, "1 WRITING", "4.5 WRITING"),
        new Pair(
            Breach.VACUOUS, "rig 1 STRUCK kill", "kill", "kill; 2 STRUCK kill; 3 STRUCK kill"));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void findsOnlyTheViolationThatAChangeBrings(Pair pair) {
    assertThat(breachesIn(pair.good())).isEmpty();
    assertThat(breachesIn(pair.bad())).containsOnly(pair.breach());
    assertThat(verdictOn(pair.bad()).details()).startsWith(pair.breach().name());
  }

  @Test
  void aRestartThatForgetsExcusesALostHoldOnlyIfItCameBetween() {
    String lostHold = TWO_WRITERS.replace("EXCLUSIVE a 0", "EXCLUSIVE a 9000");
    HistoryVerdict between = verdictOn(lostHold + "rig 2.5 FORGETTING; 2.8 RECOVERED");
    assertThat(between.isClean()).isTrue();
    assertThat(between.summary()).contains("1 allowed losses {HOLD_ENDED_EARLY=1}");
    assertThat(breachesIn(lostHold + "rig 0.2 FORGETTING; 0.5 RECOVERED"))
        .containsExactly(Breach.HOLD_ENDED_EARLY);
    assertThat(breachesIn(lostHold + "rig 4 FORGETTING; 5 RECOVERED"))
        .containsExactly(Breach.HOLD_ENDED_EARLY);
  }

  @Test
  void aRestartThatForgetsExcusesNoOverlapAndNoFallingToken() {
    String twoHolders = TWO_WRITERS.replace("2 HELD; 2 RELEASED", "4 HELD").replace("1 6", "1 4");
    assertThat(breachesIn(twoHolders + "rig 2.5 FORGETTING; 2.8 RECOVERED"))
        .containsExactly(Breach.OVERLAP, Breach.FALLING_TOKEN);
  }

  @Test
  void aCrashThatLosesReleasesExcusesBusyOnlyIfItFollowedTheRelease() {
    String busy = BUSY_AFTER_A_LOSS.replace("LOST", "RELEASED").replace("y 3", "x 3");
    assertThat(breachesIn(busy + "rig 2.5 LOSING_RELEASES; 2.8 RECOVERED")).isEmpty();
    assertThat(breachesIn(busy + "rig 0.2 LOSING_RELEASES; 0.5 RECOVERED"))
        .containsExactly(Breach.FALSE_BUSY);
  }

  private static List<Breach> breachesIn(String calls) {
    return verdictOn(calls).violations.stream().map(Violation::breach).toList();
  }

  private static HistoryVerdict verdictOn(String calls) {
    List<String> lines = (PREAMBLE + calls).lines().toList();
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String[] processAndEvents = lines.get(i).split(" ", 2);
      String call =
          processAndEvents[0].equals(Event.RIG) ? Event.RIG : processAndEvents[0] + ".0." + i;
      for (String event : processAndEvents[1].split("; ", -1)) {
        String[] secondsAndRest = event.split(" ", 2);
        long time = Math.round(Double.parseDouble(secondsAndRest[0]) * 1e9);
        events.add(Event.parse(time + " " + call + " " + secondsAndRest[1]));
      }
    }
    return new HistoryVerdict(events);
  }
}
