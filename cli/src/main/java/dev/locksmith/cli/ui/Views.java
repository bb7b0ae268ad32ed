package dev.locksmith.cli.ui;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.Locks;
import dev.locksmith.cli.ui.JobBoard.JobRow;
import dev.locksmith.cli.ui.JobBoard.Standing;
import dev.locksmith.cli.ui.LockBoard.Holder;
import dev.locksmith.cli.ui.PacedQuery.QueryRunner;
import dev.locksmith.cli.ui.PacedQuery.Reading;
import dev.locksmith.cli.ui.Selection.Slice;
import dev.locksmith.client.Cluster;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Watches the store, and writes the fields of the page's views. That JSON is private to it. */
final class Views {
  /** The jobs that have records, and when the reading of those began. */
  private record RecordedJobs(List<JobInfo> jobs, long askedAtNanos) {}

  private final Locks locks;
  private final String backend;
  private final PacedQuery<LockBoard> listing;
  private final PacedQuery<RecordedJobs> recorded;
  private final PacedQuery<List<Cluster.Member>> members;
  private final Histories histories;
  private volatile @Nullable LockBoard lastListing;

  /** Takes threads for the listings, and a few others for the many reads of jobs' runs. */
  Views(Locks locks, String uri, String prefix, Executor threads, Executor historyThreads) {
    this.locks = locks;
    StoreUri parsed = StoreUri.parse(uri);
    String scheme = parsed.scheme();
    backend = parsed + (prefix.isEmpty() ? "" : ", prefix " + prefix);
    QueryRunner runner = new QueryRunner(threads, System::nanoTime);
    listing = new PacedQuery<>(this::listLocks, LockBoard::size, Pace.ofLocks(scheme), runner);
    recorded =
        new PacedQuery<>(this::listJobs, all -> all.jobs().size(), Pace.ofJobs(scheme), runner);
    boolean server = List.of("locksmith", "locksmiths").contains(scheme);
    members =
        new PacedQuery<>(
            server ? Cluster.at(uri)::status : List::of, List::size, Pace.ofMembers(), runner);
    histories =
        new Histories(
            locks::history, Pace.ofRuns(scheme), new QueryRunner(historyThreads, System::nanoTime));
  }

  private LockBoard listLocks() {
    LockBoard next = new LockBoard(locks.list(), System.nanoTime(), lastListing);
    lastListing = next;
    return next;
  }

  private RecordedJobs listJobs() {
    long askedAt = System.nanoTime();
    return new RecordedJobs(locks.jobs(), askedAt);
  }

  /** Has each thing read again when it is next shown. */
  void expire() {
    listing.expire();
    recorded.expire();
    histories.expire();
  }

  void writeLocks(JsonGenerator json, Selection selection) throws IOException {
    PacedQuery.update(List.of(listing, members));
    Reading<LockBoard> reading = listing.latest();
    writeFreshness(json, List.of(reading));
    writeMembers(json, members.latest());
    LockBoard taken = reading.value();
    if (taken == null) {
      return;
    }
    LockBoard.Totals totals = taken.totals();
    json.writeObjectFieldStart("totals");
    json.writeNumberField("locks", totals.locks());
    json.writeNumberField("holders", totals.holders());
    json.writeNumberField("timedHolds", totals.timedHolds());
    if (totals.queues()) {
      json.writeNumberField("waiters", totals.waiters());
    }
    json.writeEndObject();
    Slice<Holder> page = taken.page(selection);
    RowJson rows = new RowJson(json, taken);
    startRows(json, page);
    for (Holder holder : page.rows()) {
      json.writeStartObject();
      rows.writeHolder(holder);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  /** Takes the name of the job whose runs are all shown, or an empty one. */
  void writeJobs(JsonGenerator json, Selection selection, String opened) throws IOException {
    PacedQuery.update(List.of(listing, recorded));
    Reading<LockBoard> locksRead = listing.latest();
    Reading<RecordedJobs> jobsRead = recorded.latest();
    boolean markersOnly = jobsRead.refused();
    writeFreshness(json, markersOnly ? List.of(locksRead) : List.of(locksRead, jobsRead));
    // Records need not wait for a listing of locks, which a dead client can hold up.
    LockBoard taken = locksRead.value();
    RecordedJobs jobs = markersOnly ? null : jobsRead.value();
    if (markersOnly ? taken == null : jobs == null || (taken == null && jobs.jobs().isEmpty())) {
      return;
    }
    taken = requireNonNullElse(taken, new LockBoard(List.of(), System.nanoTime(), null));
    JobBoard board =
        jobs == null
            ? new JobBoard(List.of(), taken, Duration.ZERO)
            : new JobBoard(
                jobs.jobs(), taken, Duration.ofNanos(taken.atNanos() - jobs.askedAtNanos()));
    json.writeStringField("recordsRefusal", markersOnly ? jobsRead.failure() : null);
    json.writeObjectFieldStart("totals");
    json.writeNumberField("jobs", board.size());
    if (!markersOnly) {
      json.writeNumberField(
          "trouble", board.count(Standing.DIED, Standing.FAILED, Standing.OVERDUE));
      json.writeNumberField("ok", board.count(Standing.OK));
    }
    json.writeNumberField("running", board.count(Standing.RUNNING));
    json.writeEndObject();
    writeJobRows(json, board.page(selection), new RowJson(json, taken), opened);
  }

  private void writeJobRows(JsonGenerator json, Slice<JobRow> page, RowJson rows, String opened)
      throws IOException {
    Map<String, Reading<List<JobRun>>> runs =
        histories.of(page.rows().stream().map(JobRow::info).filter(Objects::nonNull).toList());
    startRows(json, page);
    for (JobRow row : page.rows()) {
      json.writeStartObject();
      JobInfo job = row.info();
      if (job == null) {
        rows.writeUnrecordedJob(row);
      } else {
        rows.writeRecordedJob(
            row, job, requireNonNull(runs.get(job.name())), job.name().equals(opened));
      }
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeFreshness(JsonGenerator json, List<Reading<?>> readings) throws IOException {
    json.writeStringField("backend", Text.printable(backend));
    json.writeStringField(
        "failure",
        readings.stream().map(Reading::failure).filter(Objects::nonNull).findFirst().orElse(null));
    long oldest = readings.stream().mapToLong(Views::ageNanos).max().orElseThrow();
    json.writeNumberField("ageMillis", NANOSECONDS.toMillis(oldest));
    json.writeBooleanField("late", readings.stream().anyMatch(Views::isLate));
  }

  private static long ageNanos(Reading<?> reading) {
    return System.nanoTime() - reading.readAtNanos();
  }

  private static boolean isLate(Reading<?> reading) {
    return ageNanos(reading) > reading.lifeNanos();
  }

  private static void writeMembers(JsonGenerator json, Reading<List<Cluster.Member>> reading)
      throws IOException {
    json.writeStringField("membersFailure", reading.failure());
    json.writeArrayFieldStart("members");
    boolean current = reading.failure() == null && !isLate(reading);
    List<Cluster.Member> known = reading.value();
    for (Cluster.Member member : known == null ? List.<Cluster.Member>of() : known) {
      json.writeStartObject();
      json.writeStringField("id", Text.printable(member.id()));
      json.writeStringField("address", Text.printable(member.address()));
      json.writeStringField("role", current ? member.role() : "unknown");
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void startRows(JsonGenerator json, Slice<?> page) throws IOException {
    json.writeNumberField("offset", page.offset());
    json.writeNumberField("pageRows", page.pageRows());
    json.writeNumberField("matches", page.matches());
    json.writeArrayFieldStart("rows");
  }
}
