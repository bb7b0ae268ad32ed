package dev.locksmith.bench.load;

import java.io.IOException;

/** The least that a JVM can do to run a job. */
public final class BareJvm {
  private BareJvm() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    System.exit(new ProcessBuilder(args).inheritIO().start().waitFor());
  }
}
