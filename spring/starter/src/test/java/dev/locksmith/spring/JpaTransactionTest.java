package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import jakarta.persistence.EntityManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.TransactionManager;

class JpaTransactionTest extends TransactionScenarios {
  @BeforeAll
  static void start() {
    startBank();
    assertThat(context.getBean(TransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
  }

  private void changeAndLoseInTheFlush() {
    Lease lease = CurrentLease.get();
    Account account =
        SharedEntityManagerCreator.createSharedEntityManager(
                context.getBean(EntityManagerFactory.class))
            .find(Account.class, 0);
    account.balance += 100;
    account.onFlush = () -> lose(lease);
  }

  @Test
  void aLossDuringTheFlushRollsBack() {
    assertRolledBack(() -> bank.lockedTransaction("flush", this::changeAndLoseInTheFlush));
  }

  @Test
  void aLossDuringTheFlushOfTheCallersTransactionRollsBack() {
    assertRolledBack(
        () -> inTemplate(() -> bank.locked("callers flush", this::changeAndLoseInTheFlush)));
  }
}
