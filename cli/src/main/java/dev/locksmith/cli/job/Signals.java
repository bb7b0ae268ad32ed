package dev.locksmith.cli.job;

import dev.locksmith.cli.program.QuitSignal;
import java.util.List;
import java.util.function.Supplier;

/** The wrapper's signals: before the job starts they call it off, and after that they go to it. */
final class Signals implements AutoCloseable {
  private static final List<String> HANDLED = List.of("HUP", "INT", "TERM", "USR1", "USR2", "ALRM");

  private final Thread wrapper = Thread.currentThread();
  private final Script relay = Script.start("relay", Script.builder("relay"));
  private boolean interruptible = true;
  private boolean jobStarted;
  private int calledOffBy;

  /** Takes over every signal that our caller has not chosen to ignore. */
  void install(Inheritance inheritance) {
    for (String name : HANDLED) {
      OsSignal signal = new OsSignal(name);
      if (!inheritance.ignores(signal.number)) {
        signal.handle(() -> received(name, signal.number));
      }
    }
    QuitSignal.handle(
        () -> {
          if (!inheritance.ignores(QuitSignal.NUMBER)) {
            received("QUIT", QuitSignal.NUMBER);
          }
        });
  }

  private synchronized void received(String name, int number) {
    if (jobStarted) {
      relay.send(name);
    } else if (calledOffBy == 0) {
      calledOffBy = number;
      if (interruptible) {
        wrapper.interrupt();
      }
    }
  }

  /** Ends the time in which a signal interrupts the wrapper's thread, so that it can clean up. */
  synchronized void endWait() {
    interruptible = false;
    var unused = Thread.interrupted();
  }

  /** Returns the number of the signal that came before the job started, or 0. */
  synchronized int calledOffBy() {
    return calledOffBy;
  }

  /** Starts the job unless it was called off, so that each signal does one or the other. */
  synchronized Process startJob(Supplier<Process> start) throws InterruptedException {
    relay.awaitReady();
    if (calledOffBy != 0) {
      throw new InterruptedException();
    }
    Process job = start.get();
    jobStarted = true;
    relay.send(Long.toString(job.pid()));
    return job;
  }

  /** Lets a signal interrupt the wrapper's thread again. */
  synchronized void jobEnded() {
    jobStarted = false;
    interruptible = true;
  }

  @Override
  public void close() {
    relay.close();
  }
}
