package dev.locksmith.bench;

import java.util.List;

/**
 * One row's lines in each of the {@link Tables}, and its bars in the {@link Chart}.
 *
 * @param conditions the machine and the rounds of its run
 */
record RowReport(
    String conditions,
    List<String> targets,
    List<String> figures,
    List<String> fairness,
    List<Bar> bars) {
  record Bar(String label, boolean ours, Spread rate) {}
}
