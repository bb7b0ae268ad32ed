package dev.locksmith.testservers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The JDKs in the folder that holds the one in use. */
public final class Jdks {
  private Jdks() {}

  /** Returns its home. Without one the test is skipped, or fails if {@code CI} is true. */
  public static Path ofRelease(int release) throws IOException {
    Path inUse = Path.of(System.getProperty("java.home"));
    if (Runtime.version().feature() == release) {
      return inUse;
    }
    Path beside = inUse.resolve("..").normalize();
    try (Stream<Path> folders = Files.list(beside)) {
      for (Path folder : folders.toList()) {
        Path about = folder.resolve("release");
        if (Files.exists(about) && Files.readString(about).contains("JAVA_VERSION=\"" + release)) {
          return folder;
        }
      }
    }
    throw Installed.skipOrFail("there is no JDK " + release + " in " + beside);
  }
}
