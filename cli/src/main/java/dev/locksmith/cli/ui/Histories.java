package dev.locksmith.cli.ui;

import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.cli.ui.PacedQuery.Reading;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The runs of the jobs that are on somebody's screen. No other job's are read or kept long. */
final class Histories {
  private static final int MOST_KEPT = 250;

  private record Followed(JobInfo job, PacedQuery<List<JobRun>> runs) {}

  private final Function<String, List<JobRun>> history;
  private final Pace pace;
  private final PacedQuery.QueryRunner runner;

  /** The one that was shown longest ago comes first. */
  private final Map<String, Followed> followed = new LinkedHashMap<>();

  Histories(Function<String, List<JobRun>> history, Pace pace, PacedQuery.QueryRunner runner) {
    this.history = history;
    this.pace = pace;
    this.runner = runner;
  }

  /** Gives what is known of each job's runs, by its name. */
  Map<String, Reading<List<JobRun>>> of(List<JobInfo> jobs) {
    Map<String, PacedQuery<List<JobRun>>> queries = new HashMap<>();
    jobs.forEach(job -> queries.put(job.name(), follow(job)));
    PacedQuery.update(queries.values());
    Map<String, Reading<List<JobRun>>> readings = new HashMap<>();
    queries.forEach((name, runs) -> readings.put(name, runs.latest()));
    return readings;
  }

  synchronized void expire() {
    followed.values().forEach(one -> one.runs().expire());
  }

  private synchronized PacedQuery<List<JobRun>> follow(JobInfo job) {
    Followed known = followed.remove(job.name());
    PacedQuery<List<JobRun>> runs =
        known != null
            ? known.runs()
            : new PacedQuery<>(() -> history.apply(job.name()), List::size, pace, runner);
    if (known != null && !known.job().equals(job)) {
      runs.expire();
    }
    followed.put(job.name(), new Followed(job, runs));
    if (followed.size() > MOST_KEPT) {
      followed.remove(followed.keySet().iterator().next());
    }
    return runs;
  }
}
