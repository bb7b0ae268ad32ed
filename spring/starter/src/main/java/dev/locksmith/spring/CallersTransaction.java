package dev.locksmith.spring;

import dev.locksmith.Lease;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps a lock until a transaction that began before it has ended. Otherwise the next holder could
 * read what this one has yet to commit.
 */
final class CallersTransaction implements TransactionSynchronization {
  private final LockedCall call;
  private final Lease lease;

  private CallersTransaction(LockedCall call, Lease lease) {
    this.call = call;
    this.lease = lease;
  }

  static void cover(LockedCall call, Lease lease) {
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      TransactionSynchronizationManager.registerSynchronization(
          new CallersTransaction(call, lease));
      call.enter();
    }
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    lease.checkHeld();
  }

  @Override
  public void afterCompletion(int status) {
    call.leave();
  }
}
