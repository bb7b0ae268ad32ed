package dev.locksmith.consul;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.http.Layout;
import dev.locksmith.testservers.StoreServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConsulDevModeTest {
  @AutoClose
  private final StoreServer server =
      StoreServer.start("consul", "-dev", "-log-level=info", "-hcl=connect{enabled=false}");

  @Test
  void afterARestartItGrantsNothingUntilOldHoldersMustHaveStopped() throws Exception {
    // Spares this test the wait at the first start.
    new Admin(server, "")
        .send("PUT", "kv/" + new Layout("locksmith/").floor(), "{\"format\":1,\"base\":0}");
    try (Locks locks = Locks.connect("consul://" + server.address())) {
      assertThat(locks.inspect())
          .singleElement()
          .matches(found -> found.problem().contains("-dev"));
      Lease before = locks.lock("job").acquire();
      server.restart();
      long restarted = System.nanoTime();

      Lease after = locks.lock("job").tryAcquire().orElseThrow();
      assertThat(Duration.ofNanos(System.nanoTime() - restarted))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(10));
      assertThat(before.isHeld()).isFalse();
      assertThat(after.token()).isGreaterThan(before.token());
    }
  }
}
