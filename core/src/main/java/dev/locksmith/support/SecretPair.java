package dev.locksmith.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A file with a lock server's secret, and on a second line the one that replaces it, if any. */
public final class SecretPair {
  private static final int MOST_SECRET_BYTES = 1024;
  private static final int MOST_FILE_BYTES = 4096;

  private SecretPair() {}

  /**
   * Returns the secrets in order, without a byte order mark or the white space around them.
   *
   * @throws IllegalArgumentException unless the file holds one or two, and nothing else
   */
  public static List<String> read(String file) {
    byte[] bytes;
    try (InputStream in = new FileInputStream(file)) {
      bytes = in.readNBytes(MOST_FILE_BYTES + 1);
    } catch (IOException e) {
      String hint = file.startsWith("~") ? "; no shell expands ~ here, so give the whole path" : "";
      throw new IllegalArgumentException("cannot read " + e.getMessage() + hint, e);
    }
    List<String> secrets =
        new String(bytes, UTF_8)
            .replace("\uFEFF", "")
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .toList();
    // A comment above the secret must not become a second secret, which anyone could guess.
    boolean pair = secrets.size() == 2 && secrets.stream().allMatch(SecretPair::isOneWord);
    if (bytes.length > MOST_FILE_BYTES
        || !(secrets.size() == 1 || pair)
        || !secrets.stream().allMatch(SecretPair::canBeSent)) {
      throw new IllegalArgumentException(
          file
              + " must hold the secret alone, as one line of up to 1,024 bytes of UTF-8; or, while"
              + " it is changed, two such lines with no spaces and no leading #");
    }
    return secrets;
  }

  private static boolean isOneWord(String line) {
    return !line.startsWith("#") && !line.contains(" ");
  }

  private static boolean canBeSent(String secret) {
    return secret.getBytes(UTF_8).length <= MOST_SECRET_BYTES
        && secret.chars().noneMatch(c -> c < ' ' || c == '\uFFFD');
  }
}
