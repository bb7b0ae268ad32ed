package dev.locksmith.cli.job;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Launcher;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** One of our shell scripts, running beside the job and spoken to in lines. */
final class Script {
  private static final long EXIT_MILLIS = 500;

  private final String name;
  private final Process process;

  private Script(String name, Process process) {
    this.name = name;
    this.process = process;
  }

  /** Prepares a script's process, with nothing from the user's environment that could sway it. */
  static ProcessBuilder builder(String name, String... arguments) {
    ProcessBuilder builder = new ProcessBuilder("/bin/sh", Launcher.script(name));
    builder.command().addAll(List.of(arguments));
    builder.environment().clear();
    builder.environment().put("PATH", "/usr/bin:/bin:" + System.getenv("PATH"));
    return builder;
  }

  static Script start(String name, ProcessBuilder builder) {
    try {
      return new Script(name, builder.redirectError(Redirect.DISCARD).start());
    } catch (IOException e) {
      throw cannotStart(name, String.valueOf(e.getMessage()));
    }
  }

  void awaitReady() {
    String line = readLine();
    if (!line.equals("ready")) {
      throw cannotStart(name, line.isEmpty() ? "it ended at once" : line);
    }
  }

  /** Returns the next line, or an empty one if the script has ended. */
  String readLine() {
    try {
      return Objects.requireNonNullElse(process.inputReader(US_ASCII).readLine(), "");
    } catch (IOException ended) {
      return "";
    }
  }

  /** Does nothing if the script has ended. */
  synchronized void send(String line) {
    try {
      OutputStream input = process.getOutputStream();
      input.write((line + "\n").getBytes(US_ASCII));
      input.flush();
    } catch (IOException ended) {
      // Those to whom it matters ask endsWithin.
    }
  }

  boolean endsWithin(long millis) throws InterruptedException {
    return process.waitFor(millis, TimeUnit.MILLISECONDS);
  }

  /** Ends the script's input, and waits for it: the JVM is slow to exit while it has a child. */
  synchronized void close() {
    try {
      process.getOutputStream().close();
      endsWithin(EXIT_MILLIS);
    } catch (IOException ended) {
      // Nothing is left to wait for.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Failure cannotStart(String name, String reason) {
    return new Failure(ExitStatus.CANNOT_RUN, "cannot start the job's " + name + ": " + reason);
  }
}
