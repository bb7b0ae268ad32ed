package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testservers.Installed;
import dev.locksmith.testservers.StoreServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** coolock on each of the original's nine backends. */
@Execution(ExecutionMode.CONCURRENT)
class CoolockStoresIT {
  /** In minutes. Most are further from each other than the guard time is long. */
  private static final int[] SKEWS = {0, 25, -40, 3, 600};

  @AutoClose final Sandbox box = new Sandbox();

  @ParameterizedTest
  @CsvSource({
    "consul, consul://%s",
    "etcd, etcd2://%s",
    "etcd, etcd3://%s?timeout=30",
    "mysql, mysql://root@%s/mysql",
    "postgres, postgresql://postgres@%s/postgres",
    "redis, redis://%s",
    "zookeeper, kazoo://%s"
  })
  void fiveHostsRunTheJobOnce(String store, String uri) throws Exception {
    try (StoreServer server = StoreServer.start(store)) {
      runOnFiveHosts(uri.formatted(server.address()));
    }
  }

  @Test
  void fiveHostsRunTheJobOnceOnFiles() throws Exception {
    runOnFiveHosts(box.fileUri());
  }

  @Test
  void fiveHostsRunTheJobOnceOnAMemcachedThatEvicts() throws Exception {
    try (StoreServer server = StoreServer.start("memcached")) {
      String uri = "memcached://" + server.address();
      runOnFiveHosts(uri);

      assertThat(box.read("log")).contains("WARNING - Going on with a store that may evict");
      box.start("coolock", "-b", uri + "?evictable=false", "-f", "log", "true").fails(69, "drop");
    }
  }

  @Test
  void wrapperWaitsOutAGuardThatIsTooShortForConsul() {
    try (StoreServer server = StoreServer.start("consul", "-hcl=session_ttl_min=\"10s\"")) {
      String uri = "consul://" + server.address();
      Launched run = box.start("coolock", "-b", uri, "-g", "5", "-f", "log", "date +%s%3N >ran");

      run.exitsQuietly(0);

      Instant ran = Instant.ofEpochMilli(Long.parseLong(box.awaitLine("ran")));
      assertThat(Duration.between(ran, Instant.now())).isGreaterThan(Duration.ofSeconds(3));
      assertThat(Sandbox.taken(uri)).isEmpty();
    }
  }

  private void runOnFiveHosts(String uri) throws InterruptedException {
    Installed.require("datefudge");
    List<Launched> hosts = new ArrayList<>();
    for (int skew : SKEWS) {
      String clock = "@" + Instant.now().plus(Duration.ofMinutes(skew)).getEpochSecond();
      hosts.add(
          box.start(
              "datefudge", clock, "coolock", "-b", uri, "-g", "600", "-f", "log", "echo ran"));
      Thread.sleep(1000);
    }

    assertThat(hosts).map(host -> host.exitsQuietly(0)).containsOnlyOnce("ran\n");
    assertThat(box.read("log").lines().filter(line -> line.endsWith("it is busy."))).hasSize(4);
  }
}
