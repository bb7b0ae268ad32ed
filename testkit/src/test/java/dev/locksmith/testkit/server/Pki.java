package dev.locksmith.testkit.server;

import dev.locksmith.testkit.TestCertificates;
import dev.locksmith.tls.PemTls;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;

/** One authority's certificates, as a server's variables and a client's options. */
final class Pki {
  final TestCertificates certificates;

  Pki(Path dir) {
    certificates = TestCertificates.in(dir);
  }

  Map<String, String> tls(TestCertificates.Identity server) {
    return new HashMap<>(
        Map.of(
            "LOCKSMITH_TLS", "true",
            "LOCKSMITH_TLS_CERT_PATH", server.certificate().toString(),
            "LOCKSMITH_TLS_KEY_PATH", server.key().toString()));
  }

  Map<String, String> mutualTls() {
    Map<String, String> variables = tls(certificates.server());
    variables.put("LOCKSMITH_TLS_REQUIRE_CLIENT_CERT", "true");
    variables.put("LOCKSMITH_TLS_CLIENT_CA_CERT_PATH", certificates.ca().toString());
    return variables;
  }

  String trustOption() {
    return "?ca=" + certificates.ca();
  }

  String identityOptions() {
    return "&cert=" + certificates.client().certificate() + "&key=" + certificates.client().key();
  }

  String clientOptions() {
    return trustOption() + identityOptions();
  }

  SSLContext clientContext() {
    return PemTls.context(
        certificates.ca(), certificates.client().certificate(), certificates.client().key());
  }
}
