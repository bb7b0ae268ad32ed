package dev.locksmith.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.ui.DashboardSite.PageRequest;
import dev.locksmith.cli.ui.DashboardSite.Powers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dashboard's guards, from raw requests. */
class DashboardTest {
  private static final String STATE = "GET /api/state?search=&order=name&offset=0";

  @AutoClose final Locks locks = Locks.connect("memory:");

  @AutoClose
  final Dashboard dashboard =
      Dashboard.open(
          locks, "redis://me:hunter2@cache/0?password=swordfish", "staging", 0, Powers.EVICT);

  private final URI link = URI.create(dashboard.link());
  private final String host = "Host: " + link.getAuthority();
  private final String secret = "Authorization: Bearer " + link.getFragment();
  private Lease lease;
  private String evict;

  @BeforeEach
  void takeALock() throws InterruptedException {
    lease = locks.lock("payroll").acquire();
    evict = "POST /api/evict?name=payroll&token=" + lease.token();
  }

  @Test
  void thePageSaysWhichEnvironmentItCanEvictIn() throws IOException {
    assertThat(send(STATE, host, secret)).contains(", prefix staging\"");
  }

  @Test
  void withoutTheSecretNothingIsShownOrEvicted() throws IOException {
    for (String shown : new String[] {"Accept: */*", "Authorization: Bearer ", secret + "0"}) {
      assertThat(send(STATE, host, shown)).startsWith("HTTP/1.1 401").doesNotContain("payroll");
      assertThat(send(evict, host, shown)).startsWith("HTTP/1.1 401");
    }
    assertThat(send("GET /", host)).startsWith("HTTP/1.1 200").doesNotContain(link.getFragment());
    assertThat(lease.isHeld()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"site.example", "localhost.site.example", "127.0.0.1.site.example:80"})
  void anotherHostNameIsRefused(String name) throws IOException {
    assertThat(send("GET /", "Host: " + name)).startsWith("HTTP/1.1 403");
    assertThat(send(STATE, "Host: " + name, secret)).startsWith("HTTP/1.1 403");
  }

  @ParameterizedTest
  @ValueSource(strings = {"https://site.example", "http://127.0.0.1:1", "null"})
  void anotherOriginIsRefusedEvenWithTheSecret(String origin) throws IOException {
    assertThat(send(evict, host, secret, "Origin: " + origin)).startsWith("HTTP/1.1 403");
    assertThat(lease.isHeld()).isTrue();
  }

  @Test
  void aTunnelFromAnotherPortWorksAndShowsNoPassword() throws IOException {
    assertThat(send(STATE, "Host: localhost:8022", "Origin: http://localhost:8022", secret))
        .startsWith("HTTP/1.1 200")
        .contains("redis://cache/0", "default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("hunter2", "swordfish");
  }

  @Test
  void aConfirmationForAnEarlierHolderSparesItsSuccessor() throws Exception {
    lease.close();
    Lease successor = locks.lock("payroll").acquire();

    assertThat(send(evict, host, secret)).startsWith("HTTP/1.1 409").contains("nothing was");
    assertThat(successor.isHeld()).isTrue();
  }

  @Test
  void aReadOnlySiteEvictsNothing() {
    try (DashboardSite site = new DashboardSite(locks, "memory:", "", Powers.READ_ONLY)) {
      String query = "name=payroll&token=" + lease.token();
      assertThat(site.answer(new PageRequest("POST", "api/evict", query, true)).join().status())
          .isEqualTo(403);
      assertThat(site.answer(new PageRequest("POST", "api/reset", query, true)).join().status())
          .isEqualTo(403);
    }
    assertThat(lease.isHeld()).isTrue();
  }

  @Test
  void malformedRequestsEvictNothing() throws IOException {
    assertThat(send(evict.replace("POST", "GET"), host, secret)).startsWith("HTTP/1.1 404");
    assertThat(send("POST /api/evict?name=payroll", host, secret)).startsWith("HTTP/1.1 400");
    assertThat(send(STATE + "x", host, secret)).startsWith("HTTP/1.1 400");
    assertThat(lease.isHeld()).isTrue();
  }

  @Test
  void itTakesItsPortOnOneLoopbackAddressOnly() throws IOException {
    assertThatThrownBy(() -> Dashboard.open(locks, "memory:", "", link.getPort(), Powers.EVICT))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("--port");
    // This would fail if the dashboard listened on every address.
    try (ServerSocket neighbour = new ServerSocket()) {
      neighbour.bind(
          new InetSocketAddress(
              InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), link.getPort()));
    }
  }

  private String send(String request, String... headers) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), link.getPort())) {
      String head = request + " HTTP/1.1\r\nConnection: close\r\n" + String.join("\r\n", headers);
      socket.getOutputStream().write((head + "\r\n\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
