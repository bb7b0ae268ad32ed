package dev.locksmith.server.raft;

import static dev.locksmith.server.raft.InProcessMembers.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.client.Cluster;
import dev.locksmith.server.config.ClusterConfig;
import dev.locksmith.server.config.ServerConfig;
import dev.locksmith.server.node.Observer;
import dev.locksmith.server.node.ServerNode;
import dev.locksmith.spi.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real members in this JVM, beside a stand-in for one of the first release: a Ratis server that
 * follows the same log, and like that release has no call about formats.
 */
class RollingUpgradeTest {
  @TempDir Path dir;

  private InProcessMembers members;

  @BeforeEach
  void chooseMembers() throws IOException {
    members = new InProcessMembers(dir);
    for (String id : List.of("a", "b", "c")) {
      members.seatAsEarlierReleasesDid(id);
    }
  }

  @AfterEach
  void stopAll() throws Exception {
    members.close();
  }

  private void startOld(String id) throws Exception {
    ServerConfig config = members.config(id);
    DataFolder folder = DataFolder.open(config.dataDir());
    assertThat(folder.format()).as("what the first release opens").isEqualTo(1);
    RaftProperties properties = RatisSettings.properties(config.cluster(), folder.raftRoot());
    // It has no client port, so it must never stand for election.
    properties.set("raft.server.rpc.timeout.min", "1h");
    properties.set("raft.server.rpc.timeout.max", "2h");
    ServerNode node = new ServerNode(null, config.limits(), Observer.NONE);
    RaftGroup group = new Startup(config.cluster(), folder).prepare().group();
    RaftServer server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(id))
            .setGroup(group)
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setProperties(properties)
            .setStateMachine(new LogMachine(node, folder, () -> {}, failure -> {}))
            .build();
    server.start();
    members.running.put(
        id,
        () -> {
          try (folder) {
            server.close();
          }
        });
  }

  private void awaitWriteFailing(boolean asRefusal, String words) {
    await()
        .atMost(PATIENCE)
        .ignoreException(StoreException.class)
        .untilAsserted(
            () -> {
              try (RecordsClient client = new RecordsClient(members.uri())) {
                assertThatThrownBy(() -> client.create("k", "early"))
                    .cause()
                    .hasMessageContaining(words)
                    .matches(failure -> ((StoreException) failure).isRefusal() == asRefusal);
              }
            });
  }

  private String memberFile(String id) throws IOException {
    return Files.readString(dir.resolve(id).resolve("member"));
  }

  @Test
  void nothingNewIsStoredUntilEveryMemberReadsItAndNoOldOneIsAddedAfterwards() throws Exception {
    members.start("a");
    members.start("b");
    awaitWriteFailing(false, "start, upgrade or remove member c");
    startOld("c");
    awaitWriteFailing(true, "upgrade member c");
    awaitStored("c", 1);

    // Member c runs this release while b is away, and then goes back.
    members.stop("b");
    members.stop("c");
    members.start("c");
    members.awaitReady("c");
    awaitWriteFailing(false, "start, upgrade or remove member b");
    members.stop("c");
    startOld("c");
    members.start("b");
    members.awaitReady("b");
    awaitWriteFailing(true, "upgrade member c");
    members.stop("c");
    assertThat(FormatsOnDisk.of(dir.resolve("c"))).containsOnly(1);
    assertThat(List.of(memberFile("a"), memberFile("b"), memberFile("c")))
        .allMatch(text -> text.startsWith("format=1\n"));

    // The cluster switches by itself, so a member that fails later keeps nobody from writing.
    members.start("c");
    awaitStored("c", 3);
    members.stop("c");
    assertThat(List.of(memberFile("a"), memberFile("b"), memberFile("c")))
        .allMatch(text -> text.startsWith("format=3\n"));
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              try (RecordsClient client = new RecordsClient(members.uri())) {
                client.create("k", "late");
                assertThat(client.read("k").value()).isEqualTo(RecordsClient.value("late"));
              }
            });

    startOld("d");
    assertThatThrownBy(() -> Cluster.at(members.uri()).add("d", members.peerAddresses.get("d")))
        .hasMessageContainingAll("member d", "upgrade it first");
    members.stop("d");
    assertThat(dir.resolve("d/raft")).isEmptyDirectory();
    startOld("d");
    assertThatThrownBy(this::sendALateRequestToAddD).hasStackTraceContaining("upgrade it first");
    members.stop("d");

    members.start("d");
    Cluster.at(members.uri()).add("d", members.peerAddresses.get("d"));
    assertThat(memberFile("d")).startsWith("format=3\n");
  }

  /** The leader gives no pledge during a change of members, so it must notice that one's end. */
  @Test
  void theLogSwitchesOnceTheMemberThatHeldItBackIsRemoved() throws Exception {
    members.start("a");
    members.start("b");
    awaitWriteFailing(false, "start, upgrade or remove member c");

    Cluster.at(members.uri()).remove("c");

    awaitStored("a", 3);
  }

  /** Delivers the request of a member that sent it before its pledge, and has since given up. */
  private void sendALateRequestToAddD() throws IOException {
    ClusterConfig config = members.config("a").cluster();
    FoundingGroups groups = new FoundingGroups(config);
    RaftGroupId group = groups.sharedId();
    RaftPeer joiner = RatisSettings.self(members.config("d").cluster());
    Peers peers = new Peers(config);
    peers.askLeader(
        RaftGroup.valueOf(group, joiner),
        joiner.getId(),
        client -> client.getGroupManagementApi(joiner.getId()).add(RaftGroup.valueOf(group)));
    SetConfigurationRequest.Arguments change =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(groups.founders())
            .setServersInNewConf(new FoundingGroups(members.config("d").cluster()).founders())
            .build();
    List<RaftPeer> running = groups.founders().subList(0, 2);
    peers.askLeader(
        RaftGroup.valueOf(group, running),
        running.get(0).getId(),
        client -> client.admin().setConfiguration(change));
  }

  private void awaitStored(String id, int format) {
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> FormatsOnDisk.of(dir.resolve(id)).contains(format));
  }
}
