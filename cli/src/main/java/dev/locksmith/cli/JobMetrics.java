package dev.locksmith.cli;

import dev.locksmith.JobInfo;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.support.Text;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;

/**
 * Prints jobs in Prometheus's text format. The label is {@code name}, since Prometheus keeps {@code
 * job} for the target that it scrapes.
 *
 * @param onTerminal whether to escape what could drive one. A collector gets each name as it is
 */
record JobMetrics(PrintWriter out, boolean onTerminal) {
  private static final String STATE = "locksmith_job_state";
  private static final String LAST_SUCCESS = "locksmith_job_last_success_timestamp_seconds";
  private static final String NEXT_DUE = "locksmith_job_next_due_timestamp_seconds";
  private static final String UP = "locksmith_jobs_up";
  private static final String READ_AT = "locksmith_jobs_read_timestamp_seconds";

  void print(List<JobInfo> jobs, Instant readAt) {
    gauge(STATE, "1 for the state of the job's latest period, and 0 for each other state.");
    for (JobInfo job : jobs) {
      String name = nameLabel(job);
      for (JobInfo.State state : JobInfo.State.values()) {
        String labels = "{" + name + ",state=\"" + Wording.word(state) + "\"}";
        sample(STATE + labels, state == job.state() ? 1 : 0);
      }
    }
    gauge(LAST_SUCCESS, "When a run of the job last ended well, or 0 if none has.");
    for (JobInfo job : jobs) {
      Instant time = job.lastSuccess().orElse(Instant.EPOCH);
      sample(LAST_SUCCESS + "{" + nameLabel(job) + "}", time.getEpochSecond());
    }
    gauge(NEXT_DUE, "When the period after the job's latest begins.");
    for (JobInfo job : jobs) {
      sample(NEXT_DUE + "{" + nameLabel(job) + "}", job.nextDue().getEpochSecond());
    }
    // Last, so that a file that was cut short does not pass for a whole one.
    printReading(true, readAt);
  }

  /** Says that nothing is known of any job. */
  void printUnread(Instant triedAt) {
    printReading(false, triedAt);
  }

  private void printReading(boolean up, Instant time) {
    gauge(READ_AT, "When the store was asked for its jobs.");
    sample(READ_AT, time.getEpochSecond());
    gauge(UP, "1 if the store listed its jobs, and 0 if nothing is known of them.");
    sample(UP, up ? 1 : 0);
    out.flush();
  }

  private String nameLabel(JobInfo job) {
    String name = onTerminal ? Text.printable(job.name()) : job.name();
    return "name=\"" + name.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
  }

  private void gauge(String name, String help) {
    out.print("# HELP " + name + " " + help + "\n# TYPE " + name + " gauge\n");
  }

  private void sample(String series, long value) {
    out.print(series + " " + value + "\n");
  }
}
