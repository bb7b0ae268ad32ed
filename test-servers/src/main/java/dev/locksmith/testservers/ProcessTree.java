package dev.locksmith.testservers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Signals a process together with those that it has started. */
public final class ProcessTree {
  private static final Pattern RUNNABLE = Pattern.compile("State:\t[RSD]");

  private ProcessTree() {}

  /** Stops the root first, so that it starts no child unseen. */
  public static void pause(Process root) {
    signal("STOP", Stream.of(root.toHandle()));
    awaitStopped(root.pid());
    List<ProcessHandle> children = root.descendants().toList();
    signal("STOP", children.stream());
    children.forEach(child -> awaitStopped(child.pid()));
  }

  /**
   * Follows a SIGSTOP. On a busy host, the process's threads run on until the one that got the
   * signal has its turn. A process that is stuck in the kernel is not waited for long.
   */
  public static void awaitStopped(long pid) {
    long giveUpAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(2);
    while (mayRun(pid) && System.nanoTime() - giveUpAt < 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
  }

  private static boolean mayRun(long pid) {
    try {
      return RUNNABLE.matcher(Files.readString(Path.of("/proc/" + pid + "/status"))).find();
    } catch (IOException gone) {
      return false;
    }
  }

  /** Ends a {@link #pause}. */
  public static void resume(Process root) {
    signal("CONT", Stream.concat(root.descendants(), Stream.of(root.toHandle())));
  }

  /** Returns when all are gone. What the root has printed can still be read. */
  public static void kill(Process root) {
    pause(root);
    List<ProcessHandle> children = root.descendants().toList();
    children.forEach(ProcessHandle::destroyForcibly);
    root.toHandle().destroyForcibly();
    root.onExit().join();
    // An orphan may stay a zombie, which counts as alive but no longer has a command.
    while (children.stream()
        .anyMatch(child -> child.isAlive() && child.info().command().isPresent())) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }

  static void signal(String name, Stream<ProcessHandle> processes) {
    List<String> command = new ArrayList<>(List.of("sh", "-c", "kill -s \"$@\"", "sh", name));
    processes.filter(ProcessHandle::isAlive).forEach(each -> command.add("" + each.pid()));
    try {
      new ProcessBuilder(command)
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
