package dev.locksmith.cli.shell;

import dev.locksmith.Lease;
import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.shell.Console.Tone;
import dev.locksmith.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The locks that a shell holds or waits for on one connection. It announces each change. */
final class Holdings implements AutoCloseable {
  private final Locks locks;
  private final Console console;

  /** Whoever removes an entry announces its end, so that is done once. */
  private final Map<String, CompletableFuture<Lease>> claims = new ConcurrentSkipListMap<>();

  Holdings(Locks locks, Console console) {
    this.locks = locks;
    this.console = console;
  }

  List<String> names() {
    return List.copyOf(claims.keySet());
  }

  /** Asks for the lock, and says that it waits unless the grant comes within the given time. */
  void acquire(String name, Duration moment) throws InterruptedException {
    if (claims.containsKey(name)) {
      throw Failure.usage("this shell already holds or awaits " + Text.quoted(name));
    }
    CompletableFuture<Lease> claim = locks.lock(name).acquireAsync();
    claims.put(name, claim);
    CountDownLatch announced = new CountDownLatch(1);
    var unused =
        claim.whenComplete(
            (lease, failure) -> {
              if (failure == null) {
                granted(lease, claim);
              } else if (!(failure instanceof CancellationException)
                  && claims.remove(name, claim)) {
                console.complain("cannot acquire " + Text.quoted(name) + ": " + line(failure));
              }
              announced.countDown();
            });
    if (!announced.await(moment.toMillis(), TimeUnit.MILLISECONDS) && !claim.isDone()) {
      console.print(Tone.PLAIN, "waiting for " + Text.quoted(name));
    }
  }

  /** Releases the lock, or gives up waiting for it. */
  void release(String name) {
    CompletableFuture<Lease> claim = claims.remove(name);
    if (claim == null) {
      throw Failure.usage("this shell does not hold " + Text.quoted(name));
    }
    if (claim.cancel(false) || claim.isCompletedExceptionally()) {
      console.print(Tone.PLAIN, "stopped waiting for " + Text.quoted(name));
    } else {
      end(claim.join());
    }
  }

  void list() {
    if (claims.isEmpty()) {
      console.print(Tone.PLAIN, "this shell holds no lock");
    }
    claims.forEach(
        (name, claim) -> {
          Lease lease = claim.exceptionally(failure -> null).getNow(null);
          String state = lease == null ? "waiting" : "held, token " + lease.token();
          console.print(Tone.PLAIN, Text.quoted(name) + "  " + state);
        });
  }

  @Override
  public void close() {
    for (String name : names()) {
      try {
        release(name);
      } catch (Failure lostMeanwhile) {
        // That has been announced.
      }
    }
    locks.close();
  }

  private void granted(Lease lease, CompletableFuture<Lease> claim) {
    console.print(Tone.GOOD, "acquired " + Text.quoted(lease.name()) + ", token " + lease.token());
    lease.onLost(
        () -> {
          if (claims.remove(lease.name(), claim)) {
            end(lease);
          }
        });
  }

  private void end(Lease lease) {
    try {
      lease.close();
      console.print(Tone.PLAIN, "released " + Text.quoted(lease.name()));
    } catch (LockException lost) {
      console.print(Tone.BAD, line(lost));
    }
  }

  private static String line(Throwable failure) {
    return Text.printable(String.valueOf(failure.getMessage()));
  }
}
