package dev.locksmith.cli.job;

import dev.locksmith.Lease;
import dev.locksmith.cli.job.Watchdog.Verdict;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Program;
import dev.locksmith.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Feeds the watchdog while a job runs, and waits until the lock may be released. */
final class Supervision {
  /**
   * How a job ended.
   *
   * @param status its first process's exit status
   * @param stopped whether the watchdog ended it
   * @param trouble what else the user must know
   */
  record Ending(int status, boolean stopped, @Nullable String trouble) {}

  private static final long FEED_MILLIS = 50;

  /** How long the children of a job that died by a signal may take to clean up. */
  private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Watchdog watchdog;
  private final Lease lease;
  private final Duration warning;
  private @Nullable String trouble;

  Supervision(Watchdog watchdog, Lease lease, Duration warning) {
    this.watchdog = watchdog;
    this.lease = lease;
    this.warning = warning;
  }

  /** Returns only when the job is over. It never throws, since its caller would then release. */
  Ending await(Process job) {
    try {
      return follow(job);
    } catch (InterruptedException | RuntimeException | Error e) {
      try {
        // In case there is no watchdog any more.
        List<ProcessHandle> descendants = job.descendants().toList();
        job.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        Program.tell(
            "the job was killed, since it could not be guarded: " + Text.printable(e.toString()));
      } finally {
        // As in a crash, the watchdog stops the rest and the lock lasts out its ttl.
        Runtime.getRuntime().halt(ExitStatus.LOST);
      }
      throw new AssertionError(e);
    }
  }

  private Ending follow(Process job) throws InterruptedException {
    watchdog.guard(job.pid());
    while (!job.waitFor(FEED_MILLIS, TimeUnit.MILLISECONDS) && !watchdog.endsWithin(0)) {
      watchdog.feed(lease, warning);
    }
    if (!job.isAlive() && ExitStatus.isOfSignal(job.exitValue())) {
      // A shell that dies by a signal leaves its current command running: that is still the job.
      watchdog.sweep();
    } else {
      watchdog.leave();
    }
    Verdict verdict = awaitVerdict();
    if (verdict == Verdict.DIED) {
      watchdog.replace();
      watchdog.stop();
      trouble = "its watchdog was killed";
      verdict = awaitVerdict();
    }
    if (verdict == Verdict.SURVIVED) {
      trouble = "some of its processes could not be killed, and still run";
    }
    return new Ending(job.waitFor(), verdict != Verdict.LEFT && verdict != Verdict.SWEPT, trouble);
  }

  private Verdict awaitVerdict() throws InterruptedException {
    long start = System.nanoTime();
    while (!watchdog.endsWithin(FEED_MILLIS)) {
      watchdog.feed(lease, warning);
      if (System.nanoTime() - start > SWEEP_NANOS) {
        watchdog.hurry();
      }
    }
    return watchdog.verdict();
  }
}
