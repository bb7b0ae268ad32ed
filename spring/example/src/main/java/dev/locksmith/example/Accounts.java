package dev.locksmith.example;

import dev.locksmith.spring.CurrentLease;
import dev.locksmith.spring.Locked;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

@Service
class Accounts {
  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);

  /** A real ledger would store the token, and refuse a write that brings a lower one. */
  @Locked("account/#{#id}")
  public void charge(long id) {
    LOG.info("Charged account {} with token {}", id, CurrentLease.get().token());
  }
}
