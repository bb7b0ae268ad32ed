package dev.locksmith.server.raft;

import static dev.locksmith.server.raft.InProcessMembers.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.client.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Members b and c lose their disks and serve as a new cluster. Then a returns with its data. */
@DisabledIfEnvironmentVariable(named = "LOCK_TEST_QUICK", matches = "true")
class ReturningMemberTest {
  @TempDir Path dir;

  @ParameterizedTest(name = "founded by earlier releases: the old {0}, the new {1}")
  @CsvSource({"true, false", "true, true"})
  void theOddMemberTakesNoPartUntilItsFolderIsEmptied(boolean oldIsShared, boolean newIsShared)
      throws Exception {
    try (InProcessMembers members = new InProcessMembers(dir)) {
      found(members, oldIsShared, "a", "b");
      hold(members, "old");
      // Later terms and a longer log than the new cluster's would win every election.
      List.of("a", "b", "a").forEach(id -> transferTo(members, id));
      members.stop("a");
      members.stop("b");
      Files.move(dir.resolve("b"), dir.resolve("lost"));
      found(members, newIsShared, "b", "c");
      hold(members, "new");
      members.stop("b");
      members.stop("c");
      assertThat(groupOf("b").equals(groupOf("a"))).as("the same group").isEqualTo(newIsShared);

      members.start("a");
      members.start("b");
      members.start("c");
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThatThrownBy(Cluster.at(members.uriOf("a"))::status)
                      .hasMessageContaining("another cluster"));
      await().atMost(PATIENCE).until(() -> roleOfA(members).equals("foreign"));
      assertThat(heldNames(members)).containsExactly("new");
      assertThat(members.isReady("a")).isFalse();
      // Commands must get past a member that is first among the peers, and in another group.
      transferTo(members, "b");
      transferTo(members, "c");

      members.stop("a");
      Path kept = Files.move(dir.resolve("a"), dir.resolve("kept"));
      try (DataFolder folder = DataFolder.openToRead(kept)) {
        assertThat(StoredLog.read(folder.groupFolder().orElseThrow(), -1).state().holds())
            .singleElement()
            .hasFieldOrPropertyWithValue("name", "old");
      }
      members.start("a");
      members.awaitReady("a");
    }
  }

  private Path groupOf(String id) throws Exception {
    try (DataFolder folder = DataFolder.openToRead(dir.resolve(id))) {
      return folder.groupFolder().orElseThrow().getFileName();
    }
  }

  private static void found(InProcessMembers members, boolean shared, String... ids)
      throws Exception {
    for (String id : ids) {
      if (shared) {
        members.seatAsEarlierReleasesDid(id);
      }
      members.start(id);
    }
    Stream.of(ids).forEach(members::awaitReady);
  }

  private static void hold(InProcessMembers members, String name) throws InterruptedException {
    try (Locks locks = Locks.connect(members.uri())) {
      locks.lock(name).holdAtLeast(Duration.ofHours(1)).acquire().close();
    }
  }

  /** A transfer may meet an election. */
  private static void transferTo(InProcessMembers members, String id) {
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .untilAsserted(() -> Cluster.at(members.uri()).transfer(id));
  }

  private static String roleOfA(InProcessMembers members) {
    return Cluster.at(members.uri()).status().get(0).role();
  }

  private static List<String> heldNames(InProcessMembers members) {
    members.awaitReady("b");
    try (Locks locks = Locks.connect(members.uri())) {
      return locks.list().stream().map(LockInfo::name).toList();
    }
  }
}
