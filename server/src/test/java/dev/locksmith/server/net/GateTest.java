package dev.locksmith.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.server.config.PortConfig;
import dev.locksmith.server.config.PortTlsFiles;
import dev.locksmith.support.Reloadable;
import dev.locksmith.support.Text;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class GateTest {
  private static final Path PEM = Path.of("any.pem");

  private static Gate gate(PortTlsFiles tls, String secret) {
    List<String> hashes = secret.isEmpty() ? List.of() : List.of(Text.sha256(secret));
    Reloadable<List<String>> secrets = new Reloadable<>("the secret", List.of(), () -> hashes);
    boolean mutual = tls != null && tls.ca() != null;
    return new Gate(
        new PortConfig(List.of(), 9000, tls, mutual, secrets, null, 1, 1, 3, 2, 1, Duration.ZERO));
  }

  private static InetAddress anotherHost() throws Exception {
    return InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
  }

  @Test
  void anotherHostAdministersOnlyWithASecretOrACertificate() throws Exception {
    assertThat(gate(null, "").mayAdminister(InetAddress.getLoopbackAddress())).isTrue();
    assertThat(gate(null, "").mayAdminister(anotherHost())).isFalse();
    assertThat(gate(new PortTlsFiles(PEM, PEM, null), "").mayAdminister(anotherHost())).isFalse();
    assertThat(gate(new PortTlsFiles(PEM, PEM, PEM), "").mayAdminister(anotherHost())).isTrue();
    assertThat(gate(null, "secret").mayAdminister(anotherHost())).isTrue();
  }

  @Test
  void oneHostAtItsLimitLeavesRoomForOthers() throws Exception {
    Gate gate = gate(null, "");
    assertThat(gate.enter(anotherHost())).isNull();
    assertThat(gate.enter(anotherHost())).isNull();
    assertThat(gate.enter(anotherHost())).contains("one host");
    assertThat(gate.enter(InetAddress.getLoopbackAddress())).isNull();
  }
}
