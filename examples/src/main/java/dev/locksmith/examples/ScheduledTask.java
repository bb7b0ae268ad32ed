package dev.locksmith.examples;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.locksmith.Lease;
import dev.locksmith.LockKeeper;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/**
 * Every instance schedules an import, and skips its turn while another's is under way. For a task
 * that must also not be repeated within its period, see {@code oncePer}. Argument: a backend's URI.
 */
public final class ScheduledTask {
  private static final long PERIOD_MILLIS = 2_000;

  private ScheduledTask() {}

  public static void main(String[] arguments) {
    Locks locks = Locks.connect(arguments[0]);
    Runtime.getRuntime().addShutdownHook(new Thread(locks::close));
    // If an import hangs, another instance may take over after ten minutes.
    LockKeeper keeper = new LockKeeper(locks, "import", Duration.ofMinutes(10));

    long untilNextTurn = PERIOD_MILLIS - System.currentTimeMillis() % PERIOD_MILLIS;
    var unused =
        Executors.newSingleThreadScheduledExecutor()
            .scheduleAtFixedRate(
                () -> takeTurn(keeper), untilNextTurn, PERIOD_MILLIS, MILLISECONDS);
  }

  private static void takeTurn(LockKeeper keeper) {
    var unused =
        keeper
            .tryLock(ScheduledTask::startImport)
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    // Not the same as busy: it may be that nobody ran the import.
                    say("failed: " + failure.getMessage());
                  } else if (result.isEmpty()) {
                    say("skipped: an import is under way");
                  }
                });
  }

  /** Stands for a second of asynchronous work. The lock is kept until the future completes. */
  private static CompletableFuture<Long> startImport(Lease lease) {
    say("import started");
    return CompletableFuture.supplyAsync(
        () -> {
          say("import finished");
          return lease.token();
        },
        CompletableFuture.delayedExecutor(1_000, MILLISECONDS));
  }

  private static void say(String line) {
    System.out.println("[" + ProcessHandle.current().pid() + "] " + line);
  }
}
