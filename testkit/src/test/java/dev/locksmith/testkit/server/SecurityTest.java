package dev.locksmith.testkit.server;

import static dev.locksmith.testkit.server.RawClient.acquire;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.client.ClassicClient;
import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.testkit.EmbeddedServer;
import dev.locksmith.testkit.TestCertificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecurityTest {
  private static Pki pki;
  private static Pki stranger;

  @TempDir Path dir;
  EmbeddedServer server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @BeforeAll
  static void issueCertificates(@TempDir Path ours, @TempDir Path theirs) {
    pki = new Pki(ours);
    stranger = new Pki(theirs);
  }

  private static void assertRefused(String uri, String words) {
    assertThatThrownBy(() -> Locks.connect(uri))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("hunter");
  }

  private static void assertServed(String uri) {
    try (Locks locks = Locks.connect(uri)) {
      assertThat(locks.lock("served").tryAcquire()).isPresent();
    }
  }

  private String tokenFile(String text) throws Exception {
    return "token-file=" + Files.writeString(Files.createTempFile(dir, "token", ""), text);
  }

  @Test
  void aClientTrustsOnlyTheAuthorityThatItNames() {
    server = EmbeddedServer.start(pki.tls(pki.certificates.server()));
    assertServed(server.uri() + pki.trustOption());
    assertRefused(server.uri() + stranger.trustOption(), "not trusted");
    assertRefused(server.uri(), "not trusted");
    assertRefused("locksmith://127.0.0.1:" + server.port(), "locksmiths://");
  }

  @Test
  void aNewcomersSlipsNameTheirRemedy() {
    server = EmbeddedServer.start();
    assertRefused("locksmiths://127.0.0.1:" + server.port(), "write locksmith://");
    assertThatThrownBy(() -> Locks.connect(server.uri() + "?token-file=~/no-such.secret"))
        .hasMessageContaining("give the whole path");
  }

  @Test
  void bothClientsVerifyTheHostName() {
    server = EmbeddedServer.start(pki.tls(pki.certificates.issue("other", "other.example")));
    assertRefused(server.uri() + pki.trustOption(), "127.0.0.1");
    assertThatThrownBy(
            ClassicClient.builder().port(server.port()).tls(pki.clientContext())::connect)
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("localhost");
  }

  @Test
  void mutualTlsAdmitsOnlyItsAuthoritysClients() throws Exception {
    server = EmbeddedServer.start(pki.mutualTls());
    assertServed(server.uri() + pki.clientOptions());
    assertRefused(server.uri() + pki.trustOption(), "client certificate");
    assertRefused(
        server.uri() + pki.trustOption() + stranger.identityOptions(), "client certificate");
    try (RawClient plain = new RawClient(server.port())) {
      plain.write(acquire("some-lock")).socket.getInputStream().readAllBytes();
    }
    try (Locks locks = Locks.connect(server.uri() + pki.clientOptions())) {
      assertThat(locks.list()).isEmpty();
    }
  }

  @Test
  void newFilesServeNewConnectionsAndDisturbNoLease() throws Exception {
    TestCertificates.Identity old = pki.certificates.server();
    TestCertificates.Identity renewed = stranger.certificates.server();
    Path certificate = Files.copy(old.certificate(), dir.resolve("tls.crt"));
    Path key = Files.copy(old.key(), dir.resolve("tls.key"));
    server = EmbeddedServer.start(pki.tls(new TestCertificates.Identity(certificate, key)));
    try (Locks locks = Locks.connect(server.uri() + pki.trustOption());
        Lease lease = locks.lock("kept").acquire()) {
      Files.copy(renewed.certificate(), certificate, REPLACE_EXISTING);
      assertServed(server.uri() + pki.trustOption());

      Files.copy(renewed.key(), key, REPLACE_EXISTING);
      assertServed(server.uri() + stranger.trustOption());
      assertRefused(server.uri() + pki.trustOption(), "certificate");
      assertThat(locks.list()).extracting("token").containsExactly(lease.token());
    }
  }

  @Test
  void aSecretKeepsOutClientsWithoutItAndClassicOnes() throws Exception {
    server = EmbeddedServer.start(Map.of("LOCKSMITH_AUTH_TOKEN", "hunter2"));
    assertServed(server.uri() + "?" + tokenFile("\uFEFFhunter2\r\n\r\n"));
    assertRefused(server.uri(), "token-file");
    assertRefused(server.uri() + "?" + tokenFile("hunter3"), "the secret is wrong");
    try (RawClient classic = new RawClient(server.port())) {
      classic.write(acquire("t")).expectClosed();
    }
  }

  @Test
  void withASecretSetACertificateAdmitsAClassicClient() throws Exception {
    Map<String, String> variables = pki.mutualTls();
    variables.put("LOCKSMITH_AUTH_TOKEN", "hunter2");
    server = EmbeddedServer.start(variables);
    try (RawClient classic = new RawClient(pki.clientContext().getSocketFactory(), server.port())) {
      classic.take("t");
    }
    assertRefused(server.uri() + pki.clientOptions(), "token-file");
  }

  @Test
  void nobodyCanResumeASessionWithoutItsKey() throws Exception {
    server = EmbeddedServer.start();
    try (RawClient owner = new RawClient(server.port());
        RawClient other = new RawClient(server.port());
        Locks locks = Locks.connect(server.uri())) {
      Response.Opened session = owner.open(60_000, "t");
      owner.send(new Request.Acquire(1, "t", 0, false)).expect(Response.Granted.class);

      other
          .greet()
          .send(
              new Request.Resume(9, session.session(), session.key() + 1),
              new Request.Reasserted(),
              new Request.Release(1),
              new Request.Close())
          .expect(Response.Ended.class);

      assertThat(locks.lock("t").tryAcquire()).isEmpty();
      assertThat(owner.send(new Request.Heartbeat(1)).expect(Response.Done.class).success())
          .isTrue();
    }
  }

  @Test
  void optionsThatWouldBeIgnoredAreRefused() {
    Map.of(
            "locksmith://localhost?ca=ca.pem",
            "need a locksmiths://",
            "locksmith://me:hunter2@localhost",
            "token-file",
            "locksmith://localhost/namespace",
            "no path",
            "locksmiths://localhost?verify=false",
            "no option \"verify\"",
            "locksmith://localhost?token-file=" + dir.resolve("absent"),
            "cannot read")
        .forEach(
            (uri, words) ->
                assertThatThrownBy(() -> Locks.connect(uri))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining(words)
                    .hasMessageNotContaining("hunter2"));
  }
}
