package dev.locksmith.example;

import dev.locksmith.spring.CurrentLease;
import dev.locksmith.spring.Locked;
import java.util.List;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each change takes its account's lock, and commits only while it still has it. */
@Service
class Accounts {
  /** Amounts are in cents. */
  record Account(long id, long fee, long owed) {}

  private final JdbcClient sql;

  Accounts(JdbcClient sql) {
    this.sql = sql;
  }

  public List<Long> ids() {
    return sql.sql("SELECT id FROM account ORDER BY id")
        .query((row, number) -> row.getLong(1))
        .list();
  }

  public Account find(long id) {
    return sql.sql("SELECT id, fee, owed FROM account WHERE id = ?")
        .param(id)
        .query(Account.class)
        .single();
  }

  /** Safe to repeat: a retried run skips the accounts that an earlier attempt has charged. */
  @Locked(value = "account/#{#id}", waitFor = "1m")
  @Transactional
  public void charge(long id, String period) {
    Account account = fence(id);
    boolean charged =
        sql.sql("SELECT 1 FROM invoice WHERE account = ? AND period = ?")
            .params(id, period)
            .query(Integer.class)
            .optional()
            .isPresent();
    if (!charged) {
      sql.sql("INSERT INTO invoice VALUES (?, ?, ?)").params(id, period, account.fee()).update();
      owe(id, account.owed() + account.fee());
    }
  }

  @Locked(value = "account/#{#id}", waitFor = "5s")
  @Transactional
  public Account pay(long id, long cents) {
    owe(id, Math.subtractExact(fence(id).owed(), cents));
    return find(id);
  }

  /**
   * Writes this lease's token into the account, and only then reads it. From here on the database
   * refuses every earlier holder, even one that was frozen and has not heard of its loss.
   */
  private Account fence(long id) {
    long token = CurrentLease.get().token();
    int fenced =
        sql.sql("UPDATE account SET token = ? WHERE id = ? AND token <= ?")
            .params(token, id, token)
            .update();
    Account account = find(id);
    if (fenced == 0) {
      throw new OptimisticLockingFailureException("account " + id + " has had a later holder");
    }
    return account;
  }

  private void owe(long id, long cents) {
    sql.sql("UPDATE account SET owed = ? WHERE id = ?").params(cents, id).update();
  }
}
