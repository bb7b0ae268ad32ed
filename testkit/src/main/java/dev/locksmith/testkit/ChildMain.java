package dev.locksmith.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** The far end of a {@link Child}: it takes one command a line, and ends with its input. */
final class ChildMain {
  static final String REPLY = "child: ";

  private ChildMain() {}

  public static void main(String[] arguments) throws Exception {
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Duration ttl = Duration.parse(arguments[0]);
    try (Locks locks = Locks.builder(commands.readLine()).ttl(ttl).owner(Stage.OWNER).build()) {
      // Loading the driver's classes must not use up the first lease.
      locks.lock(arguments[1] + "-" + ProcessHandle.current().pid()).acquire().close();
      DistributedLock lock = locks.lock(arguments[1]);
      CompletableFuture<Lease> lease = new CompletableFuture<>();
      reply("ready");
      for (String line; (line = commands.readLine()) != null; ) {
        String[] words = line.split(" ", -1);
        switch (words[0]) {
          case "acquire" -> {
            lease = lock.holdAtLeast(Duration.parse(words[1])).acquireAsync();
            reply("asked");
          }
          case "token" -> reply(lease.isDone() ? lease.join().token() : 0);
          case "remaining" -> reply(lease.join().remaining());
          case "release" -> {
            lease.join().close();
            reply("released");
          }
          case "shut-down" -> beginShutdown(Thread.currentThread());
          case "clock" -> reply(Instant.now());
          default -> throw new IllegalArgumentException(line);
        }
      }
    }
  }

  /** Runs every shutdown hook, and one that lasts for as long as commands are taken. */
  private static void beginShutdown(Thread takingCommands) {
    Runnable awaitTheEnd =
        () -> {
          reply("shutting down");
          try {
            takingCommands.join();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(awaitTheEnd));
    new Thread(() -> System.exit(0)).start();
  }

  private static void reply(Object answer) {
    System.out.println(REPLY + answer);
  }
}
