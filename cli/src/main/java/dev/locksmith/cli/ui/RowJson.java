package dev.locksmith.cli.ui;

import static dev.locksmith.cli.program.Wording.word;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.LockInfo;
import dev.locksmith.cli.ui.JobBoard.JobRow;
import dev.locksmith.cli.ui.LockBoard.Holder;
import dev.locksmith.cli.ui.LockBoard.MarkedRun;
import dev.locksmith.cli.ui.PacedQuery.Reading;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Writes the fields of the page's rows. Times are in milliseconds, and moments count from 1970. */
final class RowJson {
  private static final int TIMELINE_RUNS = 20;

  private final JsonGenerator json;
  private final LockBoard listing;
  private final Instant listedAt;

  RowJson(JsonGenerator json, LockBoard listing) {
    this.json = json;
    this.listing = listing;
    listedAt = Instant.now().minusNanos(System.nanoTime() - listing.atNanos());
  }

  void writeHolder(Holder holder) throws IOException {
    LockInfo lock = holder.lock();
    json.writeStringField("name", lock.name());
    json.writeStringField("shownName", holder.shownName());
    json.writeStringField("mode", word(lock.mode()));
    json.writeStringField("owner", Text.printable(lock.owner()));
    json.writeNumberField("token", lock.token());
    json.writeNumberField("ageMillis", holder.age().toMillis());
    writeAgo("since", holder.age());
    json.writeNumberField("timedHoldMillis", lock.timedHold().toMillis());
    if (lock.waiters().isPresent()) {
      json.writeNumberField("waiters", lock.waiters().getAsInt());
    }
    List<MarkedRun> marked = listing.markedRunsOf(lock.name());
    json.writeBooleanField("ofJob", !marked.isEmpty());
    Optional<MarkedRun> freed = marked.stream().filter(run -> !run.marker().isFiring()).findFirst();
    if (freed.isPresent()) {
      json.writeStringField("freedPeriod", freed.get().marker().label());
    }
  }

  /** Sends all of the job's runs only if the user has opened it. */
  void writeRecordedJob(JobRow row, JobInfo job, Reading<List<JobRun>> history, boolean opened)
      throws IOException {
    writeJob(row);
    json.writeStringField("schedule", Text.printable(job.schedule()));
    json.writeStringField("zone", job.zone().getId());
    writeMoment("lastSuccess", job.lastSuccess());
    json.writeNumberField("nextDue", job.nextDue().toEpochMilli());
    json.writeStringField("runsFailure", history.failure());
    List<JobRun> runs = history.value();
    if (runs == null) {
      return;
    }
    json.writeArrayFieldStart("runs");
    for (int at = 0; at < runs.size(); at++) {
      JobRun run = runs.get(at);
      if (opened || at < TIMELINE_RUNS || run.outcome() == JobRun.Outcome.RUNNING) {
        writeRun(run, opened || at == 0 || run.outcome() == JobRun.Outcome.RUNNING);
      }
    }
    json.writeEndArray();
    writeRunningHolder(
        runs.stream()
            .filter(run -> run.outcome() == JobRun.Outcome.RUNNING)
            .findFirst()
            .flatMap(run -> listing.holderWith(run.token(), run.owner())));
  }

  void writeUnrecordedJob(JobRow row) throws IOException {
    writeJob(row);
    MarkedRun latest = row.marked().get(0);
    Optional<Holder> holder = listing.holderOf(latest);
    json.writeArrayFieldStart("runs");
    for (MarkedRun run : row.marked()) {
      json.writeStartObject();
      boolean running = run.equals(latest) && holder.isPresent();
      json.writeStringField("outcome", running ? "running" : "unrecorded");
      writeAgo("startedAt", run.age());
      json.writeStringField("period", Text.printable(run.marker().label()));
      json.writeStringField("owner", Text.printable(run.lock().owner()));
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeObjectFieldStart("marker");
    json.writeStringField("name", latest.lock().name());
    json.writeNumberField("token", latest.lock().token());
    json.writeEndObject();
    writeRunningHolder(holder);
  }

  private void writeJob(JobRow row) throws IOException {
    json.writeStringField("name", row.name());
    json.writeStringField("shownName", row.shownName());
    json.writeStringField("state", word(row.standing()));
  }

  private void writeRunningHolder(Optional<Holder> holder) throws IOException {
    if (holder.isPresent()) {
      json.writeObjectFieldStart("holder");
      writeHolder(holder.get());
      json.writeEndObject();
    }
  }

  private void writeRun(JobRun run, boolean inFull) throws IOException {
    json.writeStartObject();
    json.writeStringField("outcome", word(run.outcome()));
    json.writeNumberField("startedAt", run.startedAt().toEpochMilli());
    writeMoment("endedAt", run.endedAt());
    if (inFull) {
      json.writeStringField("period", Text.printable(run.period()));
      json.writeNumberField("attempt", run.attempt());
      json.writeStringField("owner", Text.printable(run.owner()));
      if (run.exitStatus().isPresent()) {
        json.writeNumberField("exitStatus", run.exitStatus().getAsInt());
      }
      json.writeStringField("exception", run.exception().map(Text::printable).orElse(null));
    }
    json.writeEndObject();
  }

  private void writeAgo(String field, Duration age) throws IOException {
    json.writeNumberField(field, listedAt.minus(age).toEpochMilli());
  }

  private void writeMoment(String field, Optional<Instant> moment) throws IOException {
    if (moment.isPresent()) {
      json.writeNumberField(field, moment.get().toEpochMilli());
    }
  }
}
