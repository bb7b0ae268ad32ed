package dev.locksmith.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * A file that keeps a secret out of URIs and process listings. A byte order mark, blank lines and
 * the white space around a secret are no part of it.
 */
public final class SecretFile {
  private static final int MOST_SECRET_BYTES = 1024;
  private static final int MOST_FILE_BYTES = 4096;
  private static final String ONE_LINE =
      " must hold the secret alone, as one line of up to 1,024 bytes of UTF-8";

  private SecretFile() {}

  /**
   * Returns the secret.
   *
   * @throws IllegalArgumentException unless the file holds one, and nothing else
   */
  public static String read(String file) {
    List<String> secrets = secretsIn(file);
    if (secrets.size() != 1) {
      throw new IllegalArgumentException(file + ONE_LINE);
    }
    return secrets.get(0);
  }

  /**
   * Returns a lock server's secret, and after it the one that replaces it, if any.
   *
   * @throws IllegalArgumentException unless the file holds one or two, and nothing else
   */
  public static List<String> readOneOrTwo(String file) {
    List<String> secrets = secretsIn(file);
    // A comment above the secret must not become a second secret, which anyone could guess.
    boolean pair = secrets.size() == 2 && secrets.stream().allMatch(SecretFile::isOneWord);
    if (secrets.size() != 1 && !pair) {
      throw new IllegalArgumentException(
          file
              + ONE_LINE
              + "; or, while it is changed, two such lines with no spaces and no leading #");
    }
    return secrets;
  }

  /** Gives none if the file is too long, or has a line that cannot be a secret. */
  private static List<String> secretsIn(String file) {
    byte[] bytes;
    try (InputStream in = new FileInputStream(file)) {
      bytes = in.readNBytes(MOST_FILE_BYTES + 1);
    } catch (IOException e) {
      String hint = file.startsWith("~") ? "; no shell expands ~ here, so give the whole path" : "";
      throw new IllegalArgumentException("cannot read " + e.getMessage() + hint, e);
    }
    List<String> lines =
        new String(bytes, UTF_8)
            .replace("\uFEFF", "")
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .toList();
    return bytes.length <= MOST_FILE_BYTES && lines.stream().allMatch(SecretFile::canBeSent)
        ? lines
        : List.of();
  }

  private static boolean isOneWord(String line) {
    return !line.startsWith("#") && !line.contains(" ");
  }

  private static boolean canBeSent(String secret) {
    return secret.getBytes(UTF_8).length <= MOST_SECRET_BYTES
        && secret.chars().noneMatch(c -> c < ' ' || c == '\uFFFD');
  }
}
