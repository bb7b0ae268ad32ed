package dev.locksmith.jdbc;

import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Daemons;
import dev.locksmith.support.StepBatches;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/**
 * Makes one kind of step for many claims at once, on a thread of its own, since JDBC blocks.
 *
 * @param <T> a step's answer
 */
final class ClaimBatches<T> {
  private static final int MOST_STEPS = 100;
  private static final Duration STALL = Duration.ofMillis(50);

  /** Makes the steps, and returns answers by claim id. It changes nothing for the other claims. */
  interface BatchStatement<T> {
    Map<String, T> run(List<Claim> claims) throws StoreException;
  }

  private final BatchStatement<T> statement;
  private final ExecutorService thread;
  private final StepBatches<Claim, T> batches = new StepBatches<>(this::send, MOST_STEPS, STALL);

  ClaimBatches(String purpose, BatchStatement<T> statement) {
    this.statement = statement;
    thread = Daemons.oneOnDemand(purpose);
  }

  /** Gives the step's answer, or nothing if the step changed nothing. */
  CompletableFuture<Optional<T>> add(Claim claim) {
    return batches.add(claim);
  }

  /** Lets the thread end once the batch that is under way has its answers. */
  void close() {
    thread.shutdown();
  }

  private CompletableFuture<List<Optional<T>>> send(List<Claim> claims) {
    try {
      return CompletableFuture.supplyAsync(() -> answersTo(claims), thread);
    } catch (RejectedExecutionException closed) {
      return CompletableFuture.completedFuture(
          Collections.nCopies(claims.size(), Optional.empty()));
    }
  }

  private List<Optional<T>> answersTo(List<Claim> claims) {
    try {
      Map<String, T> answers = statement.run(claims);
      return claims.stream().map(claim -> Optional.ofNullable(answers.get(claim.id()))).toList();
    } catch (StoreException e) {
      throw new CompletionException(e);
    }
  }
}
