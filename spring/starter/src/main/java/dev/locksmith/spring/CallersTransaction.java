package dev.locksmith.spring;

import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps a lock until a transaction that began before it has ended. Otherwise the next holder could
 * read what this one has yet to commit.
 */
final class CallersTransaction implements TransactionSynchronization {
  final MethodRun run;
  private final LockUse use;
  private @Nullable LockException lossAtRelease;

  private CallersTransaction(MethodRun run) {
    this.run = run;
    use = run.prolong();
  }

  static void cover(MethodRun run) {
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      TransactionSynchronizationManager.registerSynchronization(new CallersTransaction(run));
    }
  }

  /** Returns one for each locked method that was called in this thread's transaction. */
  static List<CallersTransaction> current() {
    return TransactionSynchronizationManager.getSynchronizations().stream()
        .filter(CallersTransaction.class::isInstance)
        .map(CallersTransaction.class::cast)
        .toList();
  }

  /** Returns the runs whose locks this thread's transaction keeps, if it has one. */
  static List<MethodRun> keptRuns() {
    return TransactionSynchronizationManager.isSynchronizationActive()
        ? current().stream().map(lock -> lock.run).toList()
        : List.of();
  }

  static LockException explain(List<CallersTransaction> kept, LockLostException lost) {
    return MethodRun.explainAll(kept.stream().map(lock -> lock.run).toList(), lost);
  }

  /** Spring discards what a synchronization throws at the end, so {@link CommitListener} asks. */
  @Nullable LockException lossAtRelease() {
    return lossAtRelease;
  }

  /** This is the only check under a manager that is no bean, and so has no listener. */
  @Override
  public void beforeCommit(boolean readOnly) {
    try {
      run.lease.checkHeld();
    } catch (LockLostException lost) {
      throw explain(current(), lost);
    }
  }

  @Override
  public void afterCompletion(int status) {
    lossAtRelease = run.endProlonged(use);
    if (lossAtRelease != null && status == STATUS_COMMITTED) {
      LogFactory.getLog(CallersTransaction.class).warn(lossAtRelease.getMessage());
    }
  }
}
