package dev.locksmith.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Each example, started as its README says. */
class ExamplesIT {
  private static final Pattern GREETING = Pattern.compile("\\[(\\d+)] Hello World, .* (\\d+)");

  private record Greeting(long pid, long token) {}

  @Test
  void callbackClientsTakeTurns() throws Exception {
    try (Demo demo = new Demo("callback-client")) {
      assertThat(demo.awaitEnd())
          .endsWith(
              "first acquired invoice/42",
              "second is waiting",
              "first releases",
              "second acquired invoice/42");
    }
  }

  @Test
  void killingTheLeaderMovesTheWorkWithNoOverlap() throws Exception {
    try (Demo demo = new Demo("hello-world")) {
      // All three compete for a while, so that a second leader would show.
      int before = greetings(demo.awaitLines(lines -> count(lines, "standing") == 3)).size();
      Greeting first = last(demo.awaitLines(lines -> greetings(lines).size() >= before + 3));

      demo.process(first.pid()).destroyForcibly();
      Greeting second = last(demo.awaitLines(lines -> last(lines).pid() != first.pid()));

      demo.process(second.pid()).destroy();
      String stopped = "[" + second.pid() + "] release";
      List<String> all =
          demo.awaitLines(
              lines -> last(lines).pid() != second.pid() && lines.contains(stopped + "d"));

      assertThat(all)
          .containsSubsequence(stopped + " started", "[" + last(all).pid() + "] acquired");
      List<Greeting> greetings = greetings(all);
      assertThat(greetings).extracting(Greeting::token).isSorted();
      assertThat(greetings.stream().distinct().map(Greeting::token)).doesNotHaveDuplicates();
      assertThat(greetings.stream().map(Greeting::pid).distinct()).hasSize(3);
    }
  }

  @Test
  void scheduledImportsNeverOverlap() throws Exception {
    try (Demo demo = new Demo("scheduled-task")) {
      List<String> all =
          demo.awaitLines(lines -> count(lines, "finished") >= 2 && count(lines, "skipped") >= 2);

      List<String> steps = all.stream().filter(line -> line.contains("] import")).toList();
      for (int at = 0; at + 1 < steps.size(); at += 2) {
        assertThat(steps.get(at)).endsWith("started");
        assertThat(steps.get(at + 1)).isEqualTo(steps.get(at).replace("started", "finished"));
      }
    }
  }

  @Test
  void theDatabaseRefusesAPausedHolder() throws Exception {
    try (Demo demo = new Demo("fenced-write")) {
      assertThat(demo.awaitEnd())
          .containsSubsequence(
              "second: the database took the write",
              "first: the database refused the write",
              "first: the report says \"second\"",
              "first: learns that its lease was lost");
    }
  }

  private static long count(List<String> lines, String word) {
    return lines.stream().filter(line -> line.contains(word)).count();
  }

  private static List<Greeting> greetings(List<String> lines) {
    return lines.stream()
        .map(GREETING::matcher)
        .filter(Matcher::matches)
        .map(line -> new Greeting(Long.parseLong(line.group(1)), Long.parseLong(line.group(2))))
        .toList();
  }

  private static Greeting last(List<String> lines) {
    List<Greeting> greetings = greetings(lines);
    return greetings.get(greetings.size() - 1);
  }
}
