package dev.locksmith.engine;

import dev.locksmith.JobAttempt;
import dev.locksmith.JobCall;
import dev.locksmith.JobResult;
import dev.locksmith.JobRun;
import dev.locksmith.LockListener;
import dev.locksmith.engine.acquire.Terms;
import dev.locksmith.engine.job.PeriodCall;
import dev.locksmith.engine.job.RunLease;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The blocking and asynchronous faces of a {@link PeriodCall}. */
final class EngineJobCall implements JobCall {
  private final EngineClient client;
  private final String name;
  private final Terms lock;
  private final PeriodCall call;

  EngineJobCall(EngineClient client, String name, Terms lock, PeriodCall call) {
    this.client = client;
    this.name = name;
    this.lock = lock;
    this.call = call;
  }

  private Answers answers() {
    return client.answersTo(name, LockListener.Use.JOB, List.of(lock.name()), lock);
  }

  private static Optional<JobAttempt> handOut(Optional<RunLease> outcome, Answers answers) {
    return outcome.map(attempt -> CallersAttempt.heardBy(answers.hearing(), attempt));
  }

  @Override
  public Optional<JobAttempt> nextAttempt() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (call.isOver()) {
      return Optional.empty();
    }
    Answers answers = answers();
    return handOut(answers.<RunLease>await(call::contend), answers);
  }

  @Override
  public CompletableFuture<Optional<JobAttempt>> nextAttemptAsync() {
    if (call.isOver()) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    Answers answers = answers();
    return answers.<RunLease, Optional<JobAttempt>>handOut(
        call::contend, outcome -> handOut(outcome, answers));
  }

  @Override
  public JobResult result() {
    return call.result();
  }

  @Override
  public Optional<JobRun> lastRun() {
    return call.lastRun();
  }
}
