package dev.locksmith.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Syntax;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreUri;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class BackendOptionTest {
  @Test
  void optionWinsOverTheEnvironmentAndThatOverTheDefault() {
    assertThat(given("-b", "memory:").uri("file:")).isEqualTo("memory:");
    assertThat(given("--address", "db:1").uri("file:")).isEqualTo("locksmith://db:1");
    assertThat(given().uri("file:")).isEqualTo("file:");
    assertThat(given().uri("")).isEqualTo("locksmith://localhost:9000");
  }

  @Test
  void certificatesTurnOnTlsWhateverTheirFilesAreCalled() {
    BackendOption backend =
        given("--ca-cert", "a&b=+ %.pem", "--cert", "c@d", "--private-key", "/k");

    StoreUri uri = StoreUri.parse(backend.uri(""));

    assertThat(uri).hasToString("locksmiths://localhost:9000");
    assertThat(uri.option("ca")).contains("a&b=+ %.pem");
    assertThat(uri.option("cert")).contains("c@d");
    assertThat(uri.option("key")).contains("/k");
  }

  @Test
  void certificatesAreNeverIgnored() {
    assertThatThrownBy(() -> given("-b", "locksmith://db", "--ca-cert", "ca").uri(""))
        .hasMessageContaining("locksmiths://");
    assertThatThrownBy(() -> given("--ca-cert", "ca").uri("locksmith://db"))
        .hasMessageContaining("--address");
  }

  @Test
  void onlyWhoNamedNoBackendIsToldHowToWhenNothingListens() throws IOException {
    RuntimeException down;
    try (Socket deaf = new Socket()) {
      deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      down =
          catchRuntimeException(
              () -> Locks.connect("locksmith://127.0.0.1:" + deaf.getLocalPort()));
    }
    RuntimeException denied =
        new LockUnavailableException("denied", StoreException.refusal("a wrong secret", null));

    Failure explained = Failure.of(given().explain(down, ""));

    assertThat(explained.line()).contains("refused; start a server", "LOCKSMITH_BACKEND");
    assertThat(explained.status()).isEqualTo(ExitStatus.UNAVAILABLE);
    assertThat(given().explain(denied, "")).isSameAs(denied);
    assertThat(given().explain(down, "redis://cache")).isSameAs(down);
    assertThat(given("-b", "redis://cache").explain(down, "")).isSameAs(down);
    assertThat(given("--address", "db:1").explain(down, "")).isSameAs(down);
  }

  private static BackendOption given(String... arguments) {
    Syntax syntax = new Syntax(() -> 0, "");
    BackendOption backend = new BackendOption(syntax);
    new CommandLine(syntax.spec()).parseArgs(arguments);
    return backend;
  }
}
