package dev.locksmith.examples;

import dev.locksmith.ElectionListener;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.function.Consumer;

/** A service that runs on one of its instances at a time. Argument: a backend's URI. */
public final class HelloWorld implements ElectionListener {
  private final Consumer<String> output;

  HelloWorld(Consumer<String> output) {
    this.output = output;
  }

  public static void main(String[] arguments) throws InterruptedException {
    long pid = ProcessHandle.current().pid();
    HelloWorld service = new HelloWorld(line -> System.out.println("[" + pid + "] " + line));

    // After a crash, the next leader starts within this ttl.
    Locks locks = Locks.builder(arguments[0]).ttl(Duration.ofSeconds(5)).build();
    // Closing stops the service and then releases, so the next leader starts at once.
    Runtime.getRuntime().addShutdownHook(new Thread(locks::close));
    service.output.accept("standing for leader");
    locks.elect("hello-world", service);
    Thread.sleep(Long.MAX_VALUE);
  }

  @Override
  public void acquired(Lease lease) {
    output.accept("acquired");
    try {
      while (lease.isHeld()) {
        output.accept("Hello World, with token " + lease.token());
        Thread.sleep(500);
      }
    } catch (InterruptedException termEnded) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void lost() {
    output.accept("lost");
  }

  @Override
  public void releaseStarted() {
    output.accept("release started");
  }

  @Override
  public void released() {
    output.accept("released");
  }
}
