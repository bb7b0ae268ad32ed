package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.testkit.TestCertificates;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The certificate options. A cold JVM's handshake needs a core to be on time, so it runs alone. */
@Isolated
class CommandsOverTlsIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void listCheckAndShellWorkOverMutualTls() {
    TestCertificates certificates = TestCertificates.in(box.dir.resolve("tls files"));
    try (Member server =
        new Member(box, "sole")
            .set("LOCKSMITH_TLS", "true")
            .set("LOCKSMITH_TLS_CERT_PATH", certificates.server().certificate())
            .set("LOCKSMITH_TLS_KEY_PATH", certificates.server().key())
            .set("LOCKSMITH_TLS_REQUIRE_CLIENT_CERT", "true")
            .set("LOCKSMITH_TLS_CLIENT_CA_CERT_PATH", certificates.ca())
            .start()) {
      awaitWarm(server, certificates);
      String script =
          """
          set -e -- --address "$1" --ca-cert "$2" --cert "$3" --private-key "$4"
          locksmithctl "$@" run --wait 1m --owner me --hold-at-least 1h job -- true
          locksmithctl list --json "$@"
          echo acquire other | locksmithctl "$@"
          locksmithctl check "$@"
          """;

      Launched all =
          box.sh(
              script,
              "localhost:" + server.port(),
              certificates.ca().toString(),
              certificates.client().certificate().toString(),
              certificates.client().key().toString());

      assertThat(all.exitsQuietly(0))
          .startsWith("[{\"name\":\"job\",\"mode\":\"exclusive\",\"owner\":\"me\",\"token\":")
          .contains("\"other\"", "Connected to locksmiths://localhost", "one at a time", "Safe");
    }
  }

  private static void awaitWarm(Member server, TestCertificates certificates) {
    String uri =
        "locksmiths://localhost:%s?ca=%s&cert=%s&key=%s"
            .formatted(
                server.port(),
                certificates.ca(),
                certificates.client().certificate(),
                certificates.client().key());
    await()
        .atMost(Sandbox.PATIENCE)
        .ignoreException(LockUnavailableException.class)
        .until(() -> Sandbox.taken(uri).isEmpty());
  }
}
