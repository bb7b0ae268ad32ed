package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Locks;
import dev.locksmith.testkit.TestCertificates;
import dev.locksmith.testkit.TestCertificates.Identity;
import dev.locksmith.testservers.StoreServer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each server's certificate names localhost but not 127.0.0.1, and each demands the client's. */
class TlsTest {
  @TempDir Path elsewhere;

  @Test
  void postgresIsVerifiedAndShownOurCertificate() throws Exception {
    try (StoreServer server = StoreServer.prepare("postgres")) {
      TestCertificates pem = TestCertificates.in(server.dir().resolve("tls"));
      Identity own = pem.issue("database", "localhost");
      Path rules =
          Files.writeString(
              server.dir().resolve("hba.conf"),
              "hostssl all all 127.0.0.1/32 trust clientcert=verify-ca\n");
      server
          .launch(
              "--hba_file=" + rules,
              "--ssl=on",
              "--ssl_ca_file=" + pem.ca(),
              "--ssl_cert_file=" + own.certificate(),
              "--ssl_key_file=" + own.key())
          .awaitReady();
      String base = "postgresql://postgres@localhost:" + server.port() + "/postgres?sslrootcert=";
      String identity = "&sslcert=" + pem.client().certificate() + "&sslkey=" + pem.client().key();
      verifyBothSides(base, pem, identity, "&sslmode=verify-ca");
      Refusals.assertRefused(base + "system" + identity);
    }
  }

  @Test
  void mariaDbIsVerifiedAndShownOurCertificate() throws Exception {
    StoreServer server = StoreServer.prepare("mariadb");
    TestCertificates pem = TestCertificates.in(server.dir().resolve("tls"));
    Identity own = pem.issue("database", "localhost");
    server.launch(
        "--ssl-ca=" + pem.ca(), "--ssl-cert=" + own.certificate(), "--ssl-key=" + own.key());
    try (TestDatabase database = TestDatabase.on(server.awaitReady(), "mariadb")) {
      database.execute(
          "CREATE USER known REQUIRE X509", "GRANT ALL ON app.* TO known",
          "CREATE USER encrypted IDENTIFIED BY 'pw' REQUIRE SSL",
              "GRANT ALL ON app.* TO encrypted");
      String base = "mysql://known@localhost:" + server.port() + "/app?ssl_ca=";
      String identity =
          "&ssl_cert=" + pem.client().certificate() + "&ssl_key=" + pem.client().key();
      verifyBothSides(base, pem, identity, "&ssl_check_hostname=false");
      assertWorks(database.uriAs("encrypted:pw", ""));
      assertWorks(database.uriAs("encrypted:pw", "ssl_verify_mode=none"));
      Refusals.assertRefused(database.uriAs("encrypted:pw", "sslMode=VERIFY_IDENTITY"));
    }
  }

  private void verifyBothSides(String base, TestCertificates pem, String identity, String anyHost) {
    String good = base + pem.ca() + identity;
    assertWorks(good);
    Refusals.assertRefused(base + pem.ca());
    Refusals.assertRefused(base + TestCertificates.in(elsewhere).ca() + identity);
    String wrongHost = good.replace("@localhost", "@127.0.0.1");
    Refusals.assertRefused(wrongHost).hasMessageContaining("hostname");
    assertWorks(wrongHost + anyHost);
  }

  private static void assertWorks(String uri) {
    try (Locks locks = Locks.connect(uri)) {
      assertThat(locks.lock("job").tryAcquire()).isPresent();
    }
  }
}
