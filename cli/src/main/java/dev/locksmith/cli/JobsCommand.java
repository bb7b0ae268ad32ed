package dev.locksmith.cli;

import dev.locksmith.JobInfo;
import dev.locksmith.LockBusyException;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Launcher;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl jobs}. */
@Command(
    customSynopsis = {
      "locksmithctl jobs [OPTION...] [--json]",
      "       locksmithctl jobs [OPTION...] history NAME [--json]",
      "       locksmithctl jobs [OPTION...] check [NAME...]",
      "       locksmithctl jobs [OPTION...] metrics",
      "       locksmithctl jobs [OPTION...] reset NAME",
      "       locksmithctl jobs [OPTION...] forget NAME"
    },
    description = {
      "Show how each scheduled job stands, or look after one.",
      "  history   Show a job's last 50 runs, newest first.",
      "  check     Print a line for each job that is failed, died, overdue or unknown.",
      "  metrics   Print every job's state as Prometheus text.",
      "  reset     Let a job's latest period run again.",
      "  forget    Drop a retired job's record."
    },
    footer = {
      "",
      "The exit status is 0, or:",
      "  1    check found trouble, or the named job has no record.",
      "  64   Bad usage.",
      "  69   The backend cannot be used, so nothing is known.",
      "  75   reset or forget met a run that is under way."
    })
final class JobsCommand implements Callable<Integer> {
  private static final int TROUBLE = 1;

  /** For the shell's completion. */
  static final class JobActions implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("history", "check", "metrics", "reset", "forget").iterator();
    }
  }

  private final BackendOption backend;
  private final List<String> afterDashes;
  private final PrintWriter out;

  @Parameters(
      paramLabel = "ACTION",
      completionCandidates = JobActions.class,
      description = "One of the above, with its job.")
  private List<String> words = List.of();

  @Option(names = "--json", description = "Print the jobs or the history as an array of objects.")
  private boolean json;

  JobsCommand(BackendOption backend, List<String> afterDashes, PrintWriter out) {
    this.backend = backend;
    this.afterDashes = afterDashes;
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    String action = words.isEmpty() ? "" : words.get(0);
    List<String> names =
        Stream.concat(words.stream().skip(1), afterDashes.stream()).map(LockNames::check).toList();
    if (json && !action.isEmpty() && !action.equals("history")) {
      throw Failure.usage("--json goes with jobs alone, or with jobs history NAME");
    }
    if (action.isEmpty() && names.isEmpty()) {
      new JobListings(out, json).printJobs(allJobs());
    } else if (action.equals("history") && names.size() == 1) {
      history(names.get(0));
    } else if (action.equals("check")) {
      return check(names);
    } else if (action.equals("metrics") && names.isEmpty()) {
      metrics();
    } else if (action.equals("reset") && names.size() == 1) {
      change(names.get(0), Locks::resetJob, "may run again in its latest period");
    } else if (action.equals("forget") && names.size() == 1) {
      change(names.get(0), Locks::forgetJob, "was forgotten");
    } else {
      throw Failure.usage(
          "jobs takes nothing, or: history NAME, check [NAME...], metrics, reset NAME or forget NAME");
    }
    return ExitStatus.OK;
  }

  private List<JobInfo> allJobs() {
    try (Locks locks = backend.builder().build()) {
      return locks.jobs();
    }
  }

  private void history(String name) throws IOException {
    try (Locks locks = backend.builder().build()) {
      JobInfo job = locks.jobInfo(name).orElseThrow(() -> unknown(name));
      new JobListings(out, json).printRuns(locks.history(name), job.zone());
    }
  }

  private int check(List<String> names) {
    List<String> troubles = new ArrayList<>();
    if (names.isEmpty()) {
      allJobs().forEach(job -> troubleOf(job).ifPresent(troubles::add));
    } else {
      try (Locks locks = backend.builder().build()) {
        for (String name : names.stream().distinct().toList()) {
          locks
              .jobInfo(name)
              .map(JobsCommand::troubleOf)
              .orElseGet(() -> Optional.of(subject(name) + " is unknown: it has no record"))
              .ifPresent(troubles::add);
        }
      }
    }
    troubles.forEach(line -> out.print(line + "\n"));
    out.flush();
    return troubles.isEmpty() ? ExitStatus.OK : TROUBLE;
  }

  private static Optional<String> troubleOf(JobInfo job) {
    if (!job.state().isTrouble()) {
      return Optional.empty();
    }
    String state = job.state() == JobInfo.State.OVERDUE ? "is overdue" : Wording.word(job.state());
    String lastSuccess =
        job.lastSuccess()
            .map(time -> "it last succeeded at " + Wording.local(time, job.zone()))
            .orElse("it has never succeeded");
    return Optional.of(subject(job.name()) + " " + state + "; " + lastSuccess);
  }

  private void metrics() {
    JobMetrics metrics = new JobMetrics(out, Launcher.isInteractive());
    Instant readAt = Instant.now();
    List<JobInfo> jobs;
    try {
      jobs = allJobs();
    } catch (RuntimeException e) {
      // A collector never sees our status, and would take an empty file for no trouble.
      metrics.printUnread(readAt);
      throw e;
    }
    metrics.print(jobs, readAt);
  }

  private void change(String name, BiPredicate<Locks, String> change, String outcome) {
    try (Locks locks = backend.builder().build()) {
      if (!change.test(locks, name)) {
        throw unknown(name);
      }
    } catch (LockBusyException e) {
      throw new Failure(ExitStatus.BUSY, e.getMessage() + ": wait for it, or evict its lock");
    }
    out.println(subject(name) + " " + outcome);
  }

  private static Failure unknown(String name) {
    return new Failure(TROUBLE, subject(name) + " has no record");
  }

  private static String subject(String name) {
    return "job " + Text.quoted(name);
  }
}
