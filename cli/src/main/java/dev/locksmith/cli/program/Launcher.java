package dev.locksmith.cli.program;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** What libexec/launch.sh tells the JVM that it starts. */
public final class Launcher {
  private Launcher() {}

  /** Says whether the launcher found Linux's /proc, and so has prepared for running a job. */
  public static boolean preparedForJobs() {
    return Boolean.getBoolean("locksmith.jobs");
  }

  /** Says whether standard input and output are a terminal. */
  public static boolean isInteractive() {
    return Boolean.getBoolean("locksmith.interactive");
  }

  /** Says whether standard error is a terminal, and not a log or cron's mail. */
  public static boolean isWatched() {
    return Boolean.getBoolean("locksmith.watched");
  }

  /** Returns the path of one of the distribution's scripts. */
  public static String script(String name) {
    return System.getProperty("locksmith.home") + "/libexec/" + name;
  }

  /** Reads a small file of /proc whole. */
  public static byte[] readProc(String path) {
    try (InputStream in = new FileInputStream("/proc/" + path)) {
      // Not readAllBytes, which seeks: some of these files are pipes.
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      in.transferTo(bytes);
      return bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(String.valueOf(e.getMessage()), e);
    }
  }

  /** Returns the arguments as {@link OsStrings}, since the JVM's own decoding loses bytes. */
  static List<String> arguments(String[] decoded) {
    if (!preparedForJobs()) {
      return List.of(decoded);
    }
    List<String> all = OsStrings.split(readProc("self/cmdline"));
    return all.subList(all.size() - 1 - decoded.length, all.size() - 1);
  }
}
