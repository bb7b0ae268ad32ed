package dev.locksmith.cli.ui;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.locksmith.LockInfo;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** The taken locks at one moment. It is searched here, so the browser gets one page at a time. */
final class Listing {
  static final int PAGE_ROWS = 100;

  /** Rows that compare equal stay in order of name. */
  enum Order {
    NAME,
    AGE,
    HOLD,
    WAITERS
  }

  record Page(List<LockInfo> rows, int offset, int matches) {}

  /** A shared lock or a semaphore has a row for each holder, but is one lock with one queue. */
  record Totals(int locks, int holders, long timedHolds, long waiters, boolean queues) {}

  private record Row(LockInfo lock, String searchable) {}

  private final List<Row> rows;
  private final Totals totals;

  Listing(List<LockInfo> byName) {
    rows = byName.stream().map(lock -> new Row(lock, searchable(lock))).toList();
    Map<String, Integer> queues = new HashMap<>();
    byName.forEach(lock -> queues.merge(lock.name(), lock.waiters().orElse(0), Math::max));
    totals =
        new Totals(
            queues.size(),
            byName.size(),
            byName.stream().filter(lock -> !lock.timedHold().isZero()).count(),
            queues.values().stream().mapToLong(Integer::longValue).sum(),
            byName.stream().allMatch(lock -> lock.waiters().isPresent()));
  }

  Totals totals() {
    return totals;
  }

  /** Gives the last page for an offset beyond it, since locks go while the user looks. */
  Page page(String search, Order order, int offset) {
    String wanted = search.strip().toLowerCase(Locale.ROOT);
    Predicate<Row> matches = row -> row.searchable().contains(wanted);
    List<LockInfo> found =
        rows.stream().filter(matches).map(Row::lock).sorted(comparator(order)).toList();
    int lastPage = Math.max(0, found.size() - 1) / PAGE_ROWS * PAGE_ROWS;
    int from = Math.max(0, Math.min(offset, lastPage));
    return new Page(
        found.subList(from, Math.min(found.size(), from + PAGE_ROWS)), from, found.size());
  }

  private static Comparator<LockInfo> comparator(Order order) {
    return switch (order) {
      case NAME -> comparing(LockInfo::name);
      case AGE -> comparing(LockInfo::age).reversed();
      case HOLD -> comparing(LockInfo::timedHold).reversed();
      case WAITERS -> comparingInt((LockInfo lock) -> -lock.waiters().orElse(0));
    };
  }

  private static String searchable(LockInfo lock) {
    return (lock.name() + '\n' + lock.owner()).toLowerCase(Locale.ROOT);
  }
}
