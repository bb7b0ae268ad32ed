package dev.locksmith.testservers;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Skips a test whose program is missing, naming it. With {@code CI=true} the test fails. */
public final class Installed {
  private Installed() {}

  /** Returns only if the program is on the path. */
  public static void require(String program) {
    if (Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .noneMatch(folder -> Files.isExecutable(Path.of(folder, program)))) {
      throw missing(program);
    }
  }

  /** Says whether this is {@code scripts/test --quick}, which leaves out the outside stores. */
  static boolean isQuickRun() {
    return "true".equals(System.getenv("LOCK_TEST_QUICK"));
  }

  static RuntimeException missing(String program) {
    return skipOrFail(program + " is not installed: run scripts/test-servers/install");
  }

  static RuntimeException skipOrFail(String message) {
    if ("true".equals(System.getenv("CI"))) {
      return new IllegalStateException(message);
    }
    // Maven shows how many tests were skipped, but not why.
    System.err.println("SKIPPED: " + message);
    return new TestAbortedException(message);
  }
}
