package dev.locksmith.spring.rows;

import dev.locksmith.JobAttempt;
import java.util.List;

/** A firing's attempt together with ShedLock's row. */
public final class RowAttempt extends RowLease implements JobAttempt {
  private final JobAttempt attempt;
  private volatile boolean succeeded;

  public RowAttempt(JobAttempt attempt, HeldRow row) {
    super(attempt, List.of(row));
    this.attempt = attempt;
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
    succeeded = true;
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
    rows.forEach(HeldRow::giveBack);
    attempt.giveBack();
  }

  @Override
  public void close() {
    if (!succeeded && !lostRows().isEmpty()) {
      attempt.stop();
    }
    super.close();
  }
}
