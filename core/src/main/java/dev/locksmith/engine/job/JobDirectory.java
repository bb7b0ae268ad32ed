package dev.locksmith.engine.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.engine.job.JobSteps.Seen;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.time.Patience;
import dev.locksmith.engine.time.Retry;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads jobs' records for those who watch them. It writes nothing, so it needs no right to. */
public final class JobDirectory {
  private final AsyncStore store;
  private final Timeline time;
  private final NamePrefix prefix;

  /** It takes whole names, and gives them without the prefix. */
  public JobDirectory(AsyncStore store, Timeline time, NamePrefix prefix) {
    this.store = store;
    this.time = time;
    this.prefix = prefix;
  }

  /** Gives every job, in order of name. It keeps one page of records at a time. */
  public CompletableFuture<List<JobInfo>> list() {
    Map<String, JobInfo> jobs = new TreeMap<>();
    return addFrom(null, jobs).thenApply(all -> List.copyOf(jobs.values()));
  }

  private CompletableFuture<?> addFrom(@Nullable String cursor, Map<String, JobInfo> jobs) {
    return this.<Page<Records.Entry>>step(() -> page(cursor))
        .thenCompose(
            page ->
                add(page.items(), jobs)
                    .thenCompose(
                        added ->
                            page.next() == null
                                ? completedFuture(true)
                                : addFrom(page.next(), jobs).thenApply(all -> true)));
  }

  private CompletableFuture<Page<Records.Entry>> page(@Nullable String cursor) {
    try {
      return store.records().list(JobFormat.KEY_PREFIX + prefix.forListing(""), cursor);
    } catch (StoreException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private CompletableFuture<?> add(List<Records.Entry> entries, Map<String, JobInfo> jobs) {
    if (entries.isEmpty()) {
      return completedFuture(true);
    }
    // A listing does not tell the store's time.
    return step(stepsOf(JobFormat.jobOf(entries.get(0).key()))::readUndecoded)
        .thenCompose(
            clock -> {
              CompletableFuture<?> last = completedFuture(true);
              for (Records.Entry entry : entries) {
                String name = JobFormat.jobOf(entry.key());
                JobSteps steps = stepsOf(name);
                last =
                    last.thenCompose(
                            before -> steps.decoded(new Records.Reading(entry, clock.now())))
                        .thenCompose(seen -> withDeathsShown(steps, seen))
                        .thenAccept(
                            seen -> describe(name, seen).ifPresent(job -> jobs.put(name, job)));
              }
              return last;
            });
  }

  public CompletableFuture<Optional<JobInfo>> info(String name) {
    return read(name).thenApply(seen -> describe(name, seen));
  }

  /** Gives the job's runs, newest first. */
  public CompletableFuture<List<JobRun>> history(String name) {
    return read(name)
        .thenApply(
            seen -> {
              List<JobRun> runs = new ArrayList<>();
              seen.record().runs().forEach(run -> runs.add(run.asSeenByUsers()));
              Collections.reverse(runs);
              return List.copyOf(runs);
            });
  }

  private CompletableFuture<Seen> read(String name) {
    JobSteps steps = stepsOf(name);
    return step(steps::read).thenCompose(seen -> withDeathsShown(steps, seen));
  }

  private CompletableFuture<Seen> withDeathsShown(JobSteps steps, Seen seen) {
    List<StoredRun> open = seen.record().openRuns();
    if (open.isEmpty()) {
      return completedFuture(seen);
    }
    return step(() -> steps.withoutLocks(open))
        .thenCompose(
            gone ->
                gone.isEmpty()
                    ? completedFuture(seen)
                    // A run that has just ended well has no lock either.
                    : step(steps::read).thenApply(again -> again.buried(gone)));
  }

  private Optional<JobInfo> describe(String name, Seen seen) {
    Instant now = Instant.ofEpochMilli(time.now().wallMillis());
    return Optional.ofNullable(seen.entry())
        .map(
            stored -> JobStates.describe(prefix.shown(name), seen.record(), now, seen.storeTime()));
  }

  private JobSteps stepsOf(String name) {
    return new JobSteps(store, time, name);
  }

  private <T> CompletableFuture<T> step(Supplier<CompletableFuture<T>> step) {
    return Retry.<T>start(time, Patience.ANSWER, step)
        .within(Patience.LISTING)
        .thenApplyAsync(answer -> answer, time::soon);
  }
}
