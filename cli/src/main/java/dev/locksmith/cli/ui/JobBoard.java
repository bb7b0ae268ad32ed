package dev.locksmith.cli.ui;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import dev.locksmith.JobInfo;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.cli.ui.LockBoard.MarkedRun;
import dev.locksmith.cli.ui.Selection.Slice;
import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.DerivedNames.MarkerName;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every job at one moment: those with a record, and those of which only markers tell. */
final class JobBoard {
  private static final int PAGE_ROWS = 25;

  /** How a job stands, in the order in which jobs are shown. */
  enum Standing {
    DIED,
    FAILED,
    OVERDUE,
    RUNNING,
    UNRECORDED,
    OK
  }

  /**
   * One job.
   *
   * @param info null if it has no record
   * @param marked the markers of a job without a record, newest first
   */
  record JobRow(
      String name,
      String shownName,
      Standing standing,
      @Nullable JobInfo info,
      List<MarkedRun> marked,
      String searchable) {
    JobRow(
        String name,
        String shownName,
        Standing standing,
        @Nullable JobInfo info,
        List<MarkedRun> marked) {
      this(name, shownName, standing, info, marked, Selection.searchable(name, shownName));
    }
  }

  private final List<JobRow> rows = new ArrayList<>();

  /**
   * Puts the two listings together.
   *
   * @param leastAge a younger marker may belong to a record that came after the jobs were read
   */
  JobBoard(List<JobInfo> jobs, LockBoard listing, Duration leastAge) {
    Set<String> recorded = new HashSet<>();
    for (JobInfo job : jobs) {
      recorded.add(job.name());
      recorded.add(DerivedNames.stem(job.name()));
      Standing standing = Standing.valueOf(job.state().name());
      rows.add(new JobRow(job.name(), Text.printable(job.name()), standing, job, List.of()));
    }
    listing.markedRuns().stream()
        .flatMap(List::stream)
        .filter(run -> run.age().compareTo(leastAge) >= 0)
        .filter(run -> !recorded.contains(run.marker().stem()))
        .collect(groupingBy(run -> jobOf(run.marker())))
        .forEach(
            (name, runs) -> {
              if (!recorded.contains(name)) {
                boolean running = listing.holderOf(runs.get(0)).isPresent();
                Standing standing = running ? Standing.RUNNING : Standing.UNRECORDED;
                rows.add(new JobRow(name, Wording.readableStem(name), standing, null, runs));
              }
            });
    rows.sort(comparing(JobRow::name));
  }

  /** A scheduler's tasks that share a lock are recorded under this name. */
  private static String jobOf(MarkerName marker) {
    return marker.isFiring() ? marker.stem() + "/" + marker.series() : marker.stem();
  }

  int size() {
    return rows.size();
  }

  long count(Standing... standings) {
    Set<Standing> wanted = Set.of(standings);
    return rows.stream().filter(row -> wanted.contains(row.standing())).count();
  }

  Slice<JobRow> page(Selection selection) {
    Comparator<JobRow> order =
        switch (selection.order()) {
          case "state" -> comparing(JobRow::standing);
          case "name" -> comparing(JobRow::name);
          case "success" -> comparing(JobBoard::lastSuccess);
          case "due" -> comparing(JobBoard::nextDue);
          default -> throw selection.unknownOrder();
        };
    return selection.of(rows, JobRow::searchable, order, PAGE_ROWS);
  }

  private static Instant lastSuccess(JobRow row) {
    JobInfo info = row.info();
    return info == null ? Instant.MIN : info.lastSuccess().orElse(Instant.MIN);
  }

  private static Instant nextDue(JobRow row) {
    JobInfo info = row.info();
    return info == null ? Instant.MAX : info.nextDue();
  }
}
