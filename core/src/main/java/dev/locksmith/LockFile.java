package dev.locksmith;

import dev.locksmith.file.FileProvider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs a block under {@code <name>.lock} in the temporary folder, or fails at once. It excludes
 * other threads, other processes and AdmitOne, and recovers from a holder's crash.
 *
 * <pre>{@code
 * LockFile.run("reindex", () -> reindex());
 * }</pre>
 *
 * <p>A name has 1 to 250 ASCII letters, digits, spaces and {@code _.,:@+=-}. The block runs on the
 * calling thread, which is interrupted if the lock is lost. Each method throws:
 *
 * <ul>
 *   <li>{@link LockBusyException} if the lock is taken;
 *   <li>{@link LockLostException} if it was lost, as when the file vanishes;
 *   <li>{@link LockUnavailableException} if the folder cannot be used.
 * </ul>
 */
public final class LockFile {
  /**
   * Work without a result.
   *
   * @param <E> what it may throw
   */
  @FunctionalInterface
  public interface Block<E extends Exception> {
    /** Does the work. */
    void run() throws E;
  }

  private LockFile() {}

  /** Runs the block under a lock in {@code java.io.tmpdir}. */
  public static <E extends Exception> void run(String name, Block<E> block) throws E {
    run(temporaryFolder(), name, block);
  }

  /** Runs the block under a lock in this folder. */
  public static <E extends Exception> void run(Path folder, String name, Block<E> block) throws E {
    LockFile.<Boolean, E>call(
        folder,
        name,
        lease -> {
          block.run();
          return true;
        });
  }

  /** Runs the task under a lock in {@code java.io.tmpdir}, and returns its value. */
  public static <T, E extends Exception> T call(String name, LockedTask<T, E> task) throws E {
    return call(temporaryFolder(), name, task);
  }

  /** Runs the task under a lock in this folder, and returns its value. */
  public static <T, E extends Exception> T call(Path folder, String name, LockedTask<T, E> task)
      throws E {
    if (!FileProvider.hasPidFile(name)) {
      throw new IllegalArgumentException(
          "a lock file's name must be 1 to 250 ASCII letters, digits, spaces and _.,:@+=-");
    }
    Path file = folder.resolve(name + ".lock");
    AtomicBoolean vanished = new AtomicBoolean();
    LockedTask<Optional<T>, E> watched =
        lease -> {
          try {
            return Optional.ofNullable(task.run(lease));
          } finally {
            vanished.set(Files.notExists(file));
          }
        };
    try (Locks locks = Locks.connect(folder.toUri().toString())) {
      return valueOf(
          locks
              .lock(name)
              .tryRun(watched)
              .orElseThrow(() -> new LockBusyException("the lock file " + file + " is taken")));
    } catch (LockLostException lost) {
      throw vanished.get()
          ? new LockLostException("the lock file " + file + " vanished while it was held", lost)
          : lost;
    }
  }

  /** Null is a value like any other here, since "busy" is an exception. */
  @SuppressWarnings("NullAway")
  private static <T> T valueOf(Optional<T> result) {
    return result.orElse(null);
  }

  private static Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }
}
