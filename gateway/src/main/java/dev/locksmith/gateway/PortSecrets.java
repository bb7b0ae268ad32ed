package dev.locksmith.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.locksmith.support.Reloadable;
import dev.locksmith.support.SecretFile;
import dev.locksmith.support.TlsFiles;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * The clients' secret and the port's certificate. Both follow their files, since a restart would
 * cost every client its lease.
 */
final class PortSecrets implements Reloadable.Listener {
  private static final String SCHEME = "Bearer ";

  private final Reloadable<byte[]> secret;
  private final @Nullable Reloadable<SSLContext> tls;
  private final Consumer<String> log;

  /** Throws {@link IllegalArgumentException} if a file is unusable. */
  PortSecrets(GatewaySettings settings, Consumer<String> log) {
    this.log = log;
    Path tokenFile = settings.tokenFile();
    secret = new Reloadable<>("the secret's file", List.of(tokenFile), () -> readSecret(tokenFile));
    TlsFiles pem = settings.tls();
    tls =
        pem == null
            ? null
            : new Reloadable<>(
                "the TLS files",
                Stream.of(pem.certificate(), pem.key()).filter(Objects::nonNull).toList(),
                pem::context);
  }

  private static byte[] readSecret(Path file) {
    String secret = SecretFile.read(file.toString());
    // Clients disagree on how to put anything else into a header.
    if (secret.chars().anyMatch(c -> c > '~')) {
      throw new IllegalArgumentException("the secret in " + file + " must be plain ASCII");
    }
    return secret.getBytes(ISO_8859_1);
  }

  /** Takes the {@code Authorization} header. Its time tells nothing of the secret. */
  boolean admits(@Nullable String header) {
    return header != null
        && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        && MessageDigest.isEqual(
            header.substring(SCHEME.length()).strip().getBytes(ISO_8859_1), secret.current());
  }

  /** Returns null if the port is plain. */
  @Nullable SSLEngine newTlsEngine() {
    if (tls == null) {
      return null;
    }
    SSLEngine engine = tls.current().createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
    return engine;
  }

  /** Blocks, so it is not for the loop. */
  void reloadIfSettled() {
    secret.reloadIfSettled(this);
    if (tls != null) {
      tls.reloadIfSettled(this);
    }
  }

  @Override
  public void reloaded(String title) {
    log.accept("has read " + title + " again");
  }

  @Override
  public void reloadFailed(String title, String problem) {
    log.accept("goes on with what it read before: " + problem);
  }
}
