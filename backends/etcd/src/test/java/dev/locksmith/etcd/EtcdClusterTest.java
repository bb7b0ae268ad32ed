package dev.locksmith.etcd;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testservers.StoreServer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EtcdClusterTest {
  @AutoClose private final StoreServer first = StoreServer.prepare("etcd");
  @AutoClose private final StoreServer second = StoreServer.prepare("etcd");
  @AutoClose private final StoreServer third = StoreServer.prepare("etcd");

  @Test
  void holdersOutlastAFrozenLeaderThatTheyWereTalkingTo() throws Exception {
    List<StoreServer> members = List.of(first, second, third);
    String cluster =
        members.stream()
            .map(each -> "m%d=http://127.0.0.1:%d".formatted(each.port(), each.port() + 1))
            .collect(joining(","));
    members.forEach(each -> each.launch("--name=m" + each.port(), "--initial-cluster=" + cluster));
    members.forEach(StoreServer::awaitReady);
    StoreServer leader =
        members.stream()
            .max(Comparator.comparing(each -> each.log().contains("became leader")))
            .orElseThrow();
    String hosts =
        Stream.concat(Stream.of(leader), members.stream())
            .distinct()
            .map(StoreServer::address)
            .collect(joining(","));

    Duration ttl = Duration.ofSeconds(12);
    try (Locks v3 = Locks.builder("etcd://" + hosts).ttl(ttl).build();
        Locks v2 = Locks.builder("etcd2://" + hosts).ttl(ttl).build();
        Lease onV3 = v3.lock("job").acquire();
        Lease onV2 = v2.lock("job").acquire()) {
      leader.pause();
      Thread.sleep(ttl.toMillis());
      assertThat(onV3.isHeld()).isTrue();
      assertThat(onV2.isHeld()).isTrue();
      try (Locks newcomer = Locks.connect("etcd://" + hosts)) {
        assertThat(newcomer.lock("job").tryAcquire()).isEmpty();
      }
    }
  }
}
