package dev.locksmith.client.net;

import dev.locksmith.support.SecretFile;
import dev.locksmith.support.TlsFiles;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The secret and the TLS files that a URI names, as they were when each was last whole. */
final class EndpointFiles {
  private final @Nullable TlsFiles tlsFiles;
  private final @Nullable String tokenFile;
  private volatile @Nullable SSLContext tls;
  private List<String> secrets;
  private List<String> earlierSecrets = List.of();
  private boolean used;

  /** Throws {@link IllegalArgumentException} if a file is broken. */
  EndpointFiles(@Nullable TlsFiles tlsFiles, @Nullable String tokenFile) {
    this.tlsFiles = tlsFiles;
    this.tokenFile = tokenFile;
    tls = tlsFiles == null ? null : tlsFiles.context();
    secrets = tokenFile == null ? List.of("") : SecretFile.readOneOrTwo(tokenFile);
  }

  /** Picks up renewed files for each connection but the first, which has just read them. */
  synchronized void beforeConnecting() {
    if (used) {
      reloadSecrets();
      reloadTls();
    }
    used = true;
  }

  @Nullable SSLContext tls() {
    return tls;
  }

  /**
   * Returns what to show, in turn. What the file held before comes last, since a new secret can
   * reach a client before it reaches every member.
   */
  synchronized List<String> secrets() {
    return Stream.concat(secrets.stream(), earlierSecrets.stream()).distinct().toList();
  }

  private void reloadSecrets() {
    try {
      List<String> read = tokenFile == null ? secrets : SecretFile.readOneOrTwo(tokenFile);
      if (!read.equals(secrets)) {
        earlierSecrets = secrets;
        secrets = read;
      }
    } catch (IllegalArgumentException halfWritten) {
      // The next connection tries again.
    }
  }

  private void reloadTls() {
    try {
      tls = tlsFiles == null ? null : tlsFiles.context();
    } catch (IllegalArgumentException halfWritten) {
      // The next connection tries again.
    }
  }
}
