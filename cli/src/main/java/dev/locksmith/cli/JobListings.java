package dev.locksmith.cli;

import static dev.locksmith.cli.program.Wording.local;
import static dev.locksmith.cli.program.Wording.word;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.cli.program.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/** Prints jobs and their runs: as a table in the job's local time, or as JSON in UTC. */
record JobListings(PrintWriter out, boolean asJson) {
  private static final String NONE = "-";

  void printJobs(List<JobInfo> jobs) throws IOException {
    if (asJson) {
      printArray(jobs, JobListings::writeJob);
      return;
    }
    Table table = new Table("NAME", "SCHEDULE", "ZONE", "STATE", "LAST SUCCESS", "NEXT DUE");
    for (JobInfo job : jobs) {
      table.add(
          job.name(),
          job.schedule(),
          job.zone().getId(),
          word(job.state()),
          job.lastSuccess().map(time -> local(time, job.zone())).orElse(NONE),
          local(job.nextDue(), job.zone()));
    }
    table.print(out);
  }

  void printRuns(List<JobRun> runs, ZoneId zone) throws IOException {
    if (asJson) {
      printArray(runs, JobListings::writeRun);
      return;
    }
    Table table =
        new Table("PERIOD", "ATTEMPT", "OWNER", "TOKEN", "STARTED", "ENDED", "OUTCOME", "STATUS");
    for (JobRun run : runs) {
      table.add(
          run.period(),
          run.attempt() == 0 ? NONE : Integer.toString(run.attempt()),
          run.owner(),
          run.token() == 0 ? NONE : Long.toString(run.token()),
          local(run.startedAt(), zone),
          run.endedAt().map(time -> local(time, zone)).orElse(NONE),
          word(run.outcome()),
          run.exitStatus().isPresent()
              ? Integer.toString(run.exitStatus().getAsInt())
              : run.exception().orElse(NONE));
    }
    table.print(out);
  }

  private interface FieldWriter<T> {
    void write(JsonGenerator json, T item) throws IOException;
  }

  private <T> void printArray(List<T> items, FieldWriter<T> fields) throws IOException {
    try (JsonGenerator json = Json.generator(out)) {
      json.writeStartArray();
      for (T item : items) {
        json.writeStartObject();
        fields.write(json, item);
        json.writeEndObject();
      }
      json.writeEndArray();
    }
    out.println();
  }

  private static void writeJob(JsonGenerator json, JobInfo job) throws IOException {
    json.writeStringField("name", job.name());
    json.writeStringField("schedule", job.schedule());
    json.writeStringField("zone", job.zone().getId());
    json.writeStringField("state", word(job.state()));
    json.writeStringField("lastSuccess", job.lastSuccess().map(Instant::toString).orElse(null));
    json.writeStringField("nextDue", job.nextDue().toString());
  }

  private static void writeRun(JsonGenerator json, JobRun run) throws IOException {
    json.writeStringField("period", run.period());
    json.writeNumberField("attempt", run.attempt());
    json.writeStringField("owner", run.owner());
    json.writeNumberField("token", run.token());
    json.writeStringField("startedAt", run.startedAt().toString());
    json.writeStringField("endedAt", run.endedAt().map(Instant::toString).orElse(null));
    json.writeStringField("outcome", word(run.outcome()));
    if (run.exitStatus().isPresent()) {
      json.writeNumberField("exitStatus", run.exitStatus().getAsInt());
    } else {
      json.writeNullField("exitStatus");
    }
    if (run.exception().isPresent()) {
      json.writeStringField("exception", run.exception().get());
    }
  }
}
