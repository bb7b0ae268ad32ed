package dev.locksmith.engine;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** The owner's label of a connection that was given none. */
final class ThisProcess {
  private static final Path LINUX_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

  private ThisProcess() {}

  static String label() {
    return hostName() + ":" + ProcessHandle.current().pid();
  }

  private static String hostName() {
    try {
      // The JDK's own call asks DNS, which can stall for seconds or not know this host.
      return Files.exists(LINUX_HOST_NAME)
          ? Files.readAllLines(LINUX_HOST_NAME).get(0)
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException e) {
      return "unknown";
    }
  }
}
