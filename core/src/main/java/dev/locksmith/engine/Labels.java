package dev.locksmith.engine;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** The rules for lock names and owners. */
final class Labels {
  private static final int MAX_BYTES = 254;
  private static final Path LINUX_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

  private Labels() {}

  /** Returns the text if it is well formed and 1 to 254 bytes in UTF-8. */
  static String checked(String what, String text) {
    int bytes = 0;
    for (int i = 0; i < text.length() && bytes <= MAX_BYTES; ) {
      int codePoint = text.codePointAt(i);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        throw new IllegalArgumentException(what + " must be well-formed text");
      }
      bytes += codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
      i += Character.charCount(codePoint);
    }
    if (bytes == 0 || bytes > MAX_BYTES) {
      throw new IllegalArgumentException(what + " must be 1 to 254 bytes of UTF-8");
    }
    return text;
  }

  /** Quotes a name for a message, so that it cannot forge a log line or drive a terminal. */
  static String quoted(String name) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      quoted.append(Character.isISOControl(c) ? "\\x%02x".formatted((int) c) : String.valueOf(c));
    }
    return quoted.append('"').toString();
  }

  static String thisProcess() {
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
