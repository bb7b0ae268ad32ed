package dev.locksmith.spring;

import dev.locksmith.LockException;
import dev.locksmith.LockLostException;
import dev.locksmith.spring.threads.SideThreads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionContextManager;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/**
 * Keeps the locks round a reactive transaction, and those of the methods called in it, until it has
 * ended. It lets the transaction commit only while they are held.
 */
final class ReactiveCommit
    implements TransactionSynchronization, Ordered, ReactiveEntry.Transaction {
  /** What a transaction shares with those that suspend it, so that they too can borrow. */
  private record Shared(SiblingTurns turns, List<MethodRun> callers) {}

  private final Shared shared;
  private final Map<MethodRun, LockUse> kept = new LinkedHashMap<>();
  private final List<MethodRun> callers = new CopyOnWriteArrayList<>();
  private boolean ended;
  private volatile @Nullable GuardedCommit commit;

  private ReactiveCommit(Shared shared) {
    this.shared = shared;
  }

  /** Gives the transaction that the subscriber is in, if any. */
  static Mono<ReactiveEntry.Transaction> ofSubscriber() {
    return current().cast(ReactiveEntry.Transaction.class);
  }

  /** Puts the subscriber's transaction, if any, under the locked methods that it is part of. */
  static Mono<Void> guardSubscribers() {
    return Mono.deferContextual(
        context -> {
          List<MethodRun> runs = CurrentLease.runsOf(ReactiveCall.framesOf(context));
          return runs.isEmpty()
              ? Mono.empty()
              : current().doOnNext(transaction -> runs.forEach(transaction::keep)).then();
        });
  }

  private static Mono<ReactiveCommit> current() {
    return TransactionContextManager.currentContext()
        .onErrorComplete(NoTransactionException.class)
        .flatMap(context -> Mono.justOrEmpty(in(context)));
  }

  private static @Nullable ReactiveCommit in(TransactionContext context) {
    // Branches of one transaction may get here side by side.
    synchronized (context) {
      var manager = new TransactionSynchronizationManager(context);
      if (!manager.isActualTransactionActive() || !manager.isSynchronizationActive()) {
        return null;
      }
      for (TransactionSynchronization registered : manager.getSynchronizations()) {
        if (registered instanceof ReactiveCommit ours) {
          return ours;
        }
      }
      Object shared =
          context
              .getResources()
              .computeIfAbsent(
                  Shared.class,
                  key -> new Shared(new SiblingTurns(), new CopyOnWriteArrayList<>()));
      ReactiveCommit ours = new ReactiveCommit((Shared) shared);
      manager.registerSynchronization(ours);
      manager.registerSynchronization(ours.new LastCheck());
      return ours;
    }
  }

  @Override
  public SiblingTurns turns() {
    return shared.turns();
  }

  @Override
  public Lenders lenders() {
    return new Lenders(List.copyOf(shared.callers()));
  }

  @Override
  public synchronized void keepCallersLock(MethodRun run) {
    if (keep(run)) {
      callers.add(run);
      shared.callers().add(run);
    }
  }

  private synchronized boolean keep(MethodRun run) {
    LockUse use = ended || kept.containsKey(run) ? null : run.prolongOnAnyThread();
    return use != null && kept.put(run, use) == null;
  }

  private synchronized List<MethodRun> runs() {
    return new ArrayList<>(kept.keySet());
  }

  /** It has no order, so it follows the application's callbacks that have one. */
  private final class LastCheck implements TransactionSynchronization {
    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
      return offTheEventLoop(
          () -> {
            try {
              begin(runs(), readOnly);
            } catch (LockLostException lost) {
              throw MethodRun.explainAll(callers, lost);
            }
          });
    }
  }

  private void begin(List<MethodRun> runs, boolean readOnly) {
    if (readOnly || runs.isEmpty()) {
      GuardedCommit.checkHeld(runs);
    } else {
      GuardedCommit guarded = new GuardedCommit(runs);
      guarded.begin();
      commit = guarded;
    }
  }

  /** Once a callback after the commit has failed, Spring calls no others, so this comes first. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> afterCommit() {
    return afterCompletion(STATUS_COMMITTED);
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.defer(
        () -> markEnded() ? offTheEventLoop(() -> end(status == STATUS_COMMITTED)) : Mono.empty());
  }

  private synchronized boolean markEnded() {
    boolean first = !ended;
    ended = true;
    return first;
  }

  private void end(boolean committed) {
    GuardedCommit guarded = commit;
    if (guarded != null) {
      guarded.end(committed);
    }
    shared.callers().removeAll(callers);
    kept.forEach(
        (run, use) -> {
          LockException loss = run.endProlonged(use);
          // An error from here would reach the caller as a failure of the transaction.
          if (loss != null && committed && callers.contains(run)) {
            LogFactory.getLog(ReactiveCommit.class).warn(loss.getMessage());
          }
        });
  }

  private static Mono<Void> offTheEventLoop(Runnable work) {
    return Mono.fromFuture(() -> CompletableFuture.runAsync(work, SideThreads.POOL), true);
  }
}
