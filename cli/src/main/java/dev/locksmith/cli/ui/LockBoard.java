package dev.locksmith.cli.ui;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.locksmith.LockInfo;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.cli.ui.Selection.Slice;
import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.DerivedNames.MarkerName;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The taken locks at one moment. Markers are kept apart, since they stand for runs of jobs. */
final class LockBoard {
  private static final int PAGE_ROWS = 100;

  /** A shared lock or a semaphore has a row for each holder, but is one lock with one queue. */
  record Totals(int locks, int holders, long timedHolds, long waiters, boolean queues) {}

  /** One holder, with its grant's age at the moment of the listing. */
  record Holder(LockInfo lock, Duration age, String shownName, String searchable) {}

  /** A marker: all that is known of a run that has no record. */
  record MarkedRun(MarkerName marker, LockInfo lock, Duration age) {}

  private record GrantKey(String name, long token) {}

  private final long atNanos;
  private final List<Holder> holders = new ArrayList<>();
  private final Map<GrantKey, Duration> ages = new HashMap<>();
  private final Map<Long, List<Holder>> holdersByToken = new HashMap<>();
  private final Map<String, Holder> holderByStem = new HashMap<>();
  private final Map<String, List<MarkedRun>> markedByStem = new HashMap<>();
  private final Totals totals;

  /** Takes the grants in order of name, when they came, and the listing before this one. */
  LockBoard(List<LockInfo> byName, long atNanos, @Nullable LockBoard previous) {
    this.atNanos = atNanos;
    for (LockInfo lock : byName) {
      Duration age = previous == null ? lock.age() : previous.ageAt(atNanos, lock);
      ages.put(new GrantKey(lock.name(), lock.token()), age);
      DerivedNames.parseMarker(lock.name())
          .ifPresentOrElse(marker -> add(new MarkedRun(marker, lock, age)), () -> add(lock, age));
    }
    markedByStem.values().forEach(runs -> runs.sort(comparing(MarkedRun::age)));
    totals = totalsOf(holders.stream().map(Holder::lock).toList());
  }

  /** A grant never gets younger, though a store's count may stand still during a failover. */
  private Duration ageAt(long laterNanos, LockInfo lock) {
    Duration known = lock.token() == 0 ? null : ages.get(new GrantKey(lock.name(), lock.token()));
    Duration since = known == null ? Duration.ZERO : known.plusNanos(laterNanos - atNanos);
    return since.compareTo(lock.age()) > 0 ? since : lock.age();
  }

  private void add(MarkedRun run) {
    markedByStem.computeIfAbsent(run.marker().stem(), stem -> new ArrayList<>()).add(run);
  }

  private void add(LockInfo lock, Duration age) {
    String name = lock.name();
    String shown =
        lock.mode() == LockInfo.Mode.PERMIT ? Wording.readableStem(name) : Text.printable(name);
    String searchable =
        Selection.searchable(name, shown, lock.owner(), Text.printable(lock.owner()));
    Holder holder = new Holder(lock, age, shown, searchable);
    holders.add(holder);
    holdersByToken.computeIfAbsent(lock.token(), token -> new ArrayList<>(1)).add(holder);
    holderByStem.put(DerivedNames.stem(name), holder);
  }

  private static Totals totalsOf(List<LockInfo> locks) {
    Map<String, Integer> queues = new HashMap<>();
    locks.forEach(lock -> queues.merge(lock.name(), lock.waiters().orElse(0), Math::max));
    return new Totals(
        queues.size(),
        locks.size(),
        locks.stream().filter(lock -> !lock.timedHold().isZero()).count(),
        queues.values().stream().mapToLong(Integer::longValue).sum(),
        locks.stream().allMatch(lock -> lock.waiters().isPresent()));
  }

  Totals totals() {
    return totals;
  }

  long atNanos() {
    return atNanos;
  }

  /** Returns how many grants the store sent, markers included. */
  int size() {
    return ages.size();
  }

  /** Returns the markers of each stem, newest first. */
  Collection<List<MarkedRun>> markedRuns() {
    return markedByStem.values();
  }

  /** Returns the markers that bear this lock's name, newest first. */
  List<MarkedRun> markedRunsOf(String name) {
    List<MarkedRun> runs = markedByStem.get(DerivedNames.stem(name));
    return runs != null ? runs : markedByStem.getOrDefault(name, List.of());
  }

  /** Finds a run's lock, which need not have its job's name. Some stores count tokens by name. */
  Optional<Holder> holderWith(long token, String owner) {
    List<Holder> found =
        holdersByToken.getOrDefault(token, List.of()).stream()
            .filter(holder -> holder.lock().owner().equals(owner))
            .toList();
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  /** Finds the lock of a run that has no record, if its owner still has it. */
  Optional<Holder> holderOf(MarkedRun run) {
    return Optional.ofNullable(holderByStem.get(DerivedNames.stem(run.marker().stem())))
        .filter(holder -> holder.lock().owner().equals(run.lock().owner()));
  }

  Slice<Holder> page(Selection selection) {
    Comparator<Holder> order =
        switch (selection.order()) {
          case "name" -> comparing((Holder holder) -> holder.lock().name());
          case "age" -> comparing(Holder::age);
          case "hold" -> comparing((Holder holder) -> holder.lock().timedHold());
          case "waiters" -> comparingInt((Holder holder) -> holder.lock().waiters().orElse(0));
          default -> throw selection.unknownOrder();
        };
    return selection.of(holders, Holder::searchable, order, PAGE_ROWS);
  }
}
