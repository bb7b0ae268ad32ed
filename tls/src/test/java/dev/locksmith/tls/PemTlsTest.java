package dev.locksmith.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.testservers.Installed;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Uses files as openssl writes them, in real handshakes that check both sides. */
class PemTlsTest {
  private static final String EC_KEY = "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256";

  @TempDir static Path dir;

  @BeforeAll
  static void makeAuthorities() throws Exception {
    Installed.require("openssl");
    for (String root : List.of("root", "stranger")) {
      openssl(EC_KEY, root + ".key");
      openssl("req -x509 -subj /CN=%s -key %s.key".formatted(root, root), root + ".pem");
    }
    issue("middle", EC_KEY, "root");
    issue("leaf", EC_KEY, "middle");
    join("chain.pem", "leaf.pem", "middle.pem");
  }

  @ParameterizedTest
  @CsvSource({
    "pkcs1,   genrsa -traditional 2048,        BEGIN RSA PRIVATE KEY",
    "pkcs8,   genrsa 2048,                     BEGIN PRIVATE KEY",
    "sec1,    ecparam -name secp384r1 -genkey, BEGIN EC PARAMETERS",
    "p256,    " + EC_KEY + ",                  BEGIN PRIVATE KEY",
    "ed25519, genpkey -algorithm ed25519,      BEGIN PRIVATE KEY"
  })
  void everyKindOfKeyWorksWithItsOwnCertificateOnly(String name, String command, String header)
      throws Exception {
    issue(name, command, "root");
    assertThat(file(name + ".key")).content().contains(header);
    assertThat(handshake(context("root.pem", name + ".pem", name + ".key")))
        .isEqualTo("CN=" + name);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> context("root.pem", "leaf.pem", name + ".key"))
        .withMessageContaining(name + ".key is not the key of the first certificate in");
  }

  @Test
  void aChainIsSentWholeAndTrustedOnlyUnderItsRoot() throws Exception {
    join("both.pem", "stranger.pem", "root.pem");
    assertThat(handshake(context("both.pem", "chain.pem", "leaf.key"))).isEqualTo("CN=leaf");
    assertThatThrownBy(() -> handshake(context("root.pem", "leaf.pem", "leaf.key")))
        .isInstanceOf(SSLHandshakeException.class);
    assertThatThrownBy(() -> handshake(context("stranger.pem", "chain.pem", "leaf.key")))
        .isInstanceOf(SSLHandshakeException.class);
  }

  static Stream<UnaryOperator<String>> waysToSave() {
    return Stream.of(
        text -> text,
        text -> "\uFEFF" + text,
        text -> text.replace("\n", "\r\n"),
        text -> text.replace("\n", " \n\n"),
        text -> "Bag Attributes\n    friendlyName: caf\u00e9\n" + text);
  }

  @ParameterizedTest
  @MethodSource("waysToSave")
  void filesJoinedIntoOneReadLikeCleanOnesHoweverTheyWereSaved(UnaryOperator<String> save)
      throws Exception {
    StringBuilder joined = new StringBuilder();
    for (String part : List.of("leaf.key", "leaf.pem", "middle.pem")) {
      joined.append(save.apply(Files.readString(file(part))));
    }
    Path all = Files.writeString(file("all.pem"), joined);
    assertThat(PemFile.certificates(all)).isEqualTo(PemFile.certificates(file("chain.pem")));
    assertThat(handshake(PemTls.context(file("root.pem"), all, null))).isEqualTo("CN=leaf");
  }

  @Test
  void aWrongFileIsNamedWithItsFault() throws Exception {
    openssl("pkey -in leaf.key -aes256 -passout pass:secret", "locked.key");
    openssl("ec -in leaf.key -aes256 -passout pass:secret", "old-locked.key");
    openssl("x509 -in leaf.pem -outform der", "binary.der");
    Files.writeString(file("cut.pem"), Files.readString(file("leaf.pem")).substring(0, 200));
    Files.write(file("huge.pem"), new byte[5 << 20]);
    assertRefused("leaf.pem", "locked.key", "locked.key has an encrypted key");
    assertRefused("leaf.pem", "old-locked.key", "old-locked.key has an encrypted key");
    assertRefused("leaf.pem", "leaf.pem", "leaf.pem has no PEM private key");
    assertRefused("leaf.key", "leaf.pem", "leaf.key has no PEM certificate");
    assertRefused("binary.der", "leaf.key", "binary.der has no PEM certificate");
    assertRefused("cut.pem", "leaf.key", "cut.pem is not valid PEM");
    assertRefused("huge.pem", "leaf.key", "huge.pem is over 4 MiB");
    assertRefused("absent.pem", "leaf.key", "absent.pem does not exist");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PemTls.context(null, null, file("leaf.key")))
        .withMessageContaining("needs its certificate");
  }

  private static void assertRefused(String certificate, String key, String fault) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> context("root.pem", certificate, key))
        .withMessageContaining(fault);
  }

  private static SSLContext context(String ca, String certificate, String key) {
    return PemTls.context(file(ca), file(certificate), file(key));
  }

  /** Connects the context to itself, and returns the name that the server sees. */
  private static String handshake(SSLContext context) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (var listener =
            (SSLServerSocket) context.getServerSocketFactory().createServerSocket(0, 1, loopback);
        var client =
            (SSLSocket) context.getSocketFactory().createSocket(loopback, listener.getLocalPort());
        var server = (SSLSocket) listener.accept()) {
      server.setNeedClientAuth(true);
      CompletableFuture<SSLSession> seen = CompletableFuture.supplyAsync(server::getSession);
      client.startHandshake();
      return seen.get().getPeerPrincipal().getName();
    }
  }

  private static void issue(String name, String keyCommand, String issuer) throws Exception {
    openssl(keyCommand, name + ".key");
    openssl(
        "req -x509 -subj /CN=%s -key %s.key -CA %s.pem -CAkey %s.key"
            .formatted(name, name, issuer, issuer),
        name + ".pem");
  }

  private static void openssl(String arguments, String output) throws Exception {
    Process openssl =
        new ProcessBuilder(("openssl " + arguments).split(" ", -1))
            .directory(dir.toFile())
            .redirectOutput(file(output).toFile())
            .start();
    String errors = new String(openssl.getErrorStream().readAllBytes(), UTF_8);
    assertThat(openssl.waitFor()).as(errors).isZero();
  }

  private static void join(String output, String first, String second) throws IOException {
    Files.writeString(file(output), Files.readString(file(first)) + Files.readString(file(second)));
  }

  private static Path file(String name) {
    return dir.resolve(name);
  }
}
