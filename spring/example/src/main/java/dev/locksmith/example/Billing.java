package dev.locksmith.example;

import dev.locksmith.spring.Locked;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

@Component
class Billing {
  private static final Logger LOG = LoggerFactory.getLogger(Billing.class);

  private final Accounts accounts;

  Billing(Accounts accounts) {
    this.accounts = accounts;
  }

  @Scheduled(cron = "${billing.cron}")
  @Locked("billing")
  public void run() {
    LOG.info("Billing run at {}", Instant.now());
    accounts.charge(42);
  }
}
