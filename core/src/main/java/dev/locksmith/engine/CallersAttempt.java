package dev.locksmith.engine;

import dev.locksmith.JobAttempt;

/** A job's attempt as its caller has it, where a listener is to hear of its end. */
final class CallersAttempt extends CallersLease implements JobAttempt {
  private final JobAttempt attempt;

  private CallersAttempt(JobAttempt attempt, Hearing hearing) {
    super(attempt, hearing);
    this.attempt = attempt;
  }

  static JobAttempt heardBy(Hearing hearing, JobAttempt attempt) {
    return hearing.hasListener() ? new CallersAttempt(attempt, hearing) : attempt;
  }

  @Override
  public String period() {
    return attempt.period();
  }

  @Override
  public int number() {
    return attempt.number();
  }

  @Override
  public void succeed() {
    attempt.succeed();
  }

  @Override
  public void fail(Throwable failure) {
    attempt.fail(failure);
  }

  @Override
  public void exit(int status) {
    attempt.exit(status);
  }

  @Override
  public void stop() {
    attempt.stop();
  }

  @Override
  public void giveBack() {
    attempt.giveBack();
  }
}
