package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testservers.Installed;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestCertificatesTest {
  @Test
  void opensslTrustsThemOnlyUnderTheirOwnAuthorityAndNames(@TempDir Path dir) throws Exception {
    Installed.require("openssl");
    TestCertificates ours = TestCertificates.in(dir.resolve("ours"));
    TestCertificates stranger = TestCertificates.in(dir.resolve("stranger"));
    assertThat(verifies(ours.ca(), ours.server(), "-verify_hostname", "localhost")).isTrue();
    assertThat(verifies(ours.ca(), ours.server(), "-verify_ip", "127.0.0.1")).isTrue();
    assertThat(verifies(ours.ca(), ours.client(), "-purpose", "sslclient")).isTrue();
    assertThat(verifies(ours.ca(), ours.client(), "-verify_hostname", "localhost")).isFalse();
    assertThat(verifies(stranger.ca(), ours.server(), "-purpose", "sslserver")).isFalse();
  }

  private static boolean verifies(
      Path ca, TestCertificates.Identity identity, String check, String value) throws Exception {
    String certificate = identity.certificate().toString();
    return new ProcessBuilder(
                "openssl", "verify", "-CAfile", ca.toString(), check, value, certificate)
            .start()
            .waitFor()
        == 0;
  }
}
