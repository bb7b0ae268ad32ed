package dev.locksmith.example;

import dev.locksmith.JobAttempt;
import dev.locksmith.spring.CurrentLease;
import dev.locksmith.spring.Locked;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Every instance fires, and one runs. After a failure or a crash, any of them tries again. */
@Component
class Billing {
  private static final Logger LOG = LoggerFactory.getLogger(Billing.class);

  private final Accounts accounts;

  Billing(Accounts accounts) {
    this.accounts = accounts;
  }

  @Scheduled(cron = "${billing.cron}", zone = "UTC")
  @Locked(value = "billing", retries = 3, retryDelay = "${billing.retry-delay}")
  public void run() {
    JobAttempt attempt = (JobAttempt) CurrentLease.get();
    LOG.info("Billing {}, attempt {}", attempt.period(), attempt.number());
    for (long id : accounts.ids()) {
      attempt.checkHeld();
      accounts.charge(id, attempt.period());
    }
  }
}
