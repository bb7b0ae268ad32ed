package dev.locksmith.example;

import dev.locksmith.LockException;
import dev.locksmith.example.Accounts.Account;
import dev.locksmith.spring.LockLostAfterCommitException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class AccountController {
  private static final Logger LOG = LoggerFactory.getLogger(AccountController.class);

  private final Accounts accounts;

  AccountController(Accounts accounts) {
    this.accounts = accounts;
  }

  @GetMapping("/accounts/{id}")
  Account show(@PathVariable long id) {
    return accounts.find(id);
  }

  @PostMapping("/accounts/{id}/payments")
  Account pay(@PathVariable long id, @RequestParam int cents) {
    if (cents <= 0) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "cents must be positive");
    }
    LOG.info("Paying {} cents into account {} on {}", cents, id, Thread.currentThread());
    try {
      return accounts.pay(id, cents);
    } catch (LockLostAfterCommitException lost) {
      // The payment stands, or may. An answer that invited a retry would have it booked twice.
      if (lost.isPartial()) {
        throw new ResponseStatusException(HttpStatus.INTERNAL_SERVER_ERROR, "check the account");
      }
      return accounts.find(id);
    }
  }

  /** The lock was busy, unavailable, lost or overtaken, and nothing was committed. */
  @ExceptionHandler({LockException.class, OptimisticLockingFailureException.class})
  ProblemDetail tryAgain() {
    return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "try again");
  }

  @ExceptionHandler(EmptyResultDataAccessException.class)
  ProblemDetail unknownAccount() {
    return ProblemDetail.forStatusAndDetail(HttpStatus.NOT_FOUND, "no such account");
  }
}
