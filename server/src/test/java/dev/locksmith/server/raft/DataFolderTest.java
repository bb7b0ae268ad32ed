package dev.locksmith.server.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.protocol.Sharing;
import dev.locksmith.server.LockServer;
import dev.locksmith.server.StartException;
import dev.locksmith.server.config.ServerConfig;
import dev.locksmith.server.log.LogState;
import dev.locksmith.server.log.LoggedHold;
import dev.locksmith.server.log.LoggedSession;
import dev.locksmith.server.log.Scope;
import dev.locksmith.server.node.Observer;
import dev.locksmith.spi.Records;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a folder that release 0.1.0 wrote, whole and damaged. That server stored the hold
 * "in-snapshot", was stopped and started, stored "in-log" and a few ticks, and was killed.
 */
class DataFolderTest {
  private static final Path SAMPLE = Path.of("src/test/resources/data-v1");

  @TempDir Path dir;

  private final Map<String, String> variables = new HashMap<>();

  @BeforeEach
  void copyTheSample() throws IOException {
    use(SAMPLE, dir);
  }

  private void use(Path sample, Path copy) throws IOException {
    try (Stream<Path> files = Files.walk(sample)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, copy.resolve(sample.relativize(file)));
      }
    }
    variables.put("LOCKSMITH_DATA_DIR", copy.toString());
    variables.put("LOCKSMITH_BIND", "127.0.0.1");
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private LockServer start() throws Exception {
    variables.put("LOCKSMITH_PORT", "" + freePort());
    return LockServer.start(ServerConfig.read(variables), Observer.NONE);
  }

  private String uri() {
    return "locksmith://127.0.0.1:" + variables.get("LOCKSMITH_PORT");
  }

  private void assertOpensWhole() throws Exception {
    try (LockServer server = start();
        Locks locks = Locks.connect(uri())) {
      List<LockInfo> held = locks.list();
      assertThat(held).extracting(LockInfo::name).containsExactly("in-log", "in-snapshot");
      assertThat(held)
          .allMatch(each -> each.owner().equals("sample") && each.timedHold().toDays() == 3649);
      assertThat(locks.lock("new").acquire().token()).isGreaterThan(held.get(0).token());
    }
  }

  private void assertRefused(String... words) {
    assertThatThrownBy(this::start)
        .isInstanceOf(StartException.class)
        .hasMessageContainingAll(words);
  }

  private Path file(String prefix) throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files
          .filter(file -> file.getFileName().toString().matches(prefix + "[\\d_-]*"))
          .findAny()
          .orElseThrow();
    }
  }

  private void change(String prefix, UnaryOperator<byte[]> damage) throws IOException {
    Files.write(file(prefix), damage.apply(Files.readAllBytes(file(prefix))));
  }

  private static UnaryOperator<byte[]> flip(int at) {
    return bytes -> {
      bytes[at] ^= 0x55;
      return bytes;
    };
  }

  @Test
  void versionOneOpensWholeAndAgain() throws Exception {
    assertOpensWhole();
    assertOpensWhole();
  }

  @Test
  void aSoleServerKeepsVersionOneUntilItsFirstWriteOfARecord() throws Exception {
    try (LockServer server = start();
        RecordsClient client = new RecordsClient(uri())) {
      assertThat(client.read("k")).isNull();
    }
    assertOpensWhole();
    assertThat(dir.resolve("member")).content().startsWith("format=1\n");
    assertThat(FormatsOnDisk.of(dir)).containsOnly(1);
    try (LockServer server = start();
        RecordsClient client = new RecordsClient(uri())) {
      assertThat(client.create("k", "v")).isTrue();
    }
    assertThat(dir.resolve("member")).content().startsWith("format=3\n");
    // A new name makes the server fold its log into a snapshot of its own writing.
    variables.put("LOCKSMITH_NODE_ID", "a");
    assertOpensWhole();
    try (LockServer server = start();
        RecordsClient client = new RecordsClient(uri())) {
      assertThat(client.read("k").value()).isEqualTo(RecordsClient.value("v"));
    }
  }

  /**
   * The server of this sample opened the first sample and stored the records "in-snapshot" and
   * "deleted". After a stop and a start it stored "in-log", deleted "deleted", and was killed.
   */
  @Test
  void versionTwoOpensWhole(@TempDir Path copy) throws Exception {
    use(Path.of("src/test/resources/data-v2"), copy);
    try (LockServer server = start();
        RecordsClient client = new RecordsClient(uri())) {
      List<Records.Entry> all = client.records.list("", null).join().items();
      assertThat(all)
          .extracting(each -> each.key().text())
          .containsExactly("in-log", "in-snapshot");
      for (Records.Entry each : all) {
        assertThat(each.value()).isEqualTo(RecordsClient.value("value " + each.key().text()));
        assertThat(client.records.delete(each).join()).isTrue();
      }
    }
    assertOpensWhole();
  }

  /**
   * Release 0.2.0 wrote this sample. The client "in-snapshot" stored its record, the record
   * "deleted" and a timed hold, took 40 locks under "batch/", and was killed. After a stop and a
   * start, the client "in-log" stored its record and a shared hold, deleted "deleted", and took
   * "report". Then the server was killed.
   */
  @Test
  void versionThreeOpensWhole(@TempDir Path copy) throws Exception {
    use(Path.of("src/test/resources/data-v3"), copy);
    try (DataFolder folder = DataFolder.openToRead(copy)) {
      LogState state = StoredLog.read(folder.groupFolder().orElseThrow(), -1).state();
      assertThat(state.sessions())
          .extracting(LoggedSession::owner, LoggedSession::scope, LoggedSession::hasEnd)
          .containsExactly(
              tuple("in-snapshot", new Scope(List.of(), List.of("batch/")), true),
              tuple("in-log", Scope.of("held/in-log", "report"), false));
      assertThat(state.holds())
          .extracting(LoggedHold::name, LoggedHold::owner, LoggedHold::sharing)
          .containsExactly(
              tuple("held/in-snapshot", "in-snapshot", Sharing.EXCLUSIVE),
              tuple("held/in-log", "in-log", Sharing.SHARED));
    }
    for (int starts = 0; starts < 2; starts++) {
      try (LockServer server = start();
          RecordsClient client = new RecordsClient(uri());
          Locks locks = Locks.connect(uri())) {
        assertThat(client.records.list("", null).join().items())
            .extracting(each -> each.key().text(), Records.Entry::value)
            .containsExactly(
                tuple("in-log", RecordsClient.value("value in-log")),
                tuple("in-snapshot", RecordsClient.value("value in-snapshot")));
        LockInfo hold = locks.holders("held/in-snapshot").get(0);
        assertThat(hold.owner()).isEqualTo("in-snapshot");
        assertThat(hold.timedHold().toDays()).isEqualTo(3649);
        assertThat(locks.lock("new").acquire().token()).isGreaterThan(hold.token());
      }
    }
  }

  @Test
  void aFolderThatLostItsMarkIsMarkedAgain(@TempDir Path copy) throws Exception {
    use(Path.of("src/test/resources/data-v2"), copy);
    Files.copy(
        SAMPLE.resolve("member"), copy.resolve("member"), StandardCopyOption.REPLACE_EXISTING);
    assertOpensWhole();
    assertThat(copy.resolve("member")).content().startsWith("format=2\n");
  }

  /** The first two servers start from one sample, so they have the same identity and counters. */
  @Test
  void noVersionComesBackFromARestoredBackupOrAWipe(@TempDir Path restored, @TempDir Path wiped)
      throws Exception {
    Set<String> versions = new HashSet<>();
    use(SAMPLE, restored);
    for (Path folder : List.of(dir, restored, wiped.resolve("one"), wiped.resolve("two"))) {
      variables.put("LOCKSMITH_DATA_DIR", folder.toString());
      try (LockServer server = start();
          RecordsClient client = new RecordsClient(uri())) {
        assertThat(client.create("k", "v")).isTrue();
        versions.add(client.read("k").version());
      }
    }
    assertThat(versions).hasSize(4);
  }

  @Test
  void aSoleServerKeepsItsDataUnderANewNameAndPeerAddress() throws Exception {
    variables.put("LOCKSMITH_NODE_ID", "a");
    assertOpensWhole();
    variables.put("LOCKSMITH_PEERS", "a=127.0.0.1:" + freePort());
    assertOpensWhole();
  }

  @Test
  void aZeroedTailIsCutOff() throws Exception {
    change(
        "log_inprogress",
        bytes -> Arrays.copyOf(Arrays.copyOf(bytes, bytes.length - 9), bytes.length + 4096));
    assertOpensWhole();
  }

  @Test
  void aShortTailIsCutOff() throws Exception {
    change("log_inprogress", bytes -> Arrays.copyOf(bytes, bytes.length - 9));
    assertOpensWhole();
  }

  @Test
  void aBadLengthInTheMiddleIsRefusedAndLeftAsItIs() throws Exception {
    change("log_inprogress", flip(8));
    byte[] damaged = Files.readAllBytes(file("log_inprogress"));
    assertRefused("is damaged", "bad bytes", "empty folder");
    assertThat(file("log_inprogress")).hasBinaryContent(damaged);
  }

  @Test
  void aLogThatWentBackwardsIsRefused() throws Exception {
    change("log_inprogress", bytes -> Arrays.copyOf(bytes, bytes.length / 3));
    assertRefused("is damaged", "had reached");
    Files.delete(file("log_inprogress"));
    assertRefused("is damaged", "had reached");
  }

  @Test
  void missingEntriesAreRefused() throws Exception {
    Files.delete(file("snapshot\\."));
    Files.delete(file("log_0"));
    assertRefused("is damaged", "are missing");
  }

  @Test
  void aChangedSnapshotIsRefused() throws Exception {
    change("snapshot\\.", flip(40));
    assertRefused("is damaged", "checksum");
  }

  @Test
  void aNewerFolderIsRefused() throws Exception {
    Files.writeString(dir.resolve("member"), "format=4\n");
    assertRefused("format version 4", "run a newer one");
  }

  @Test
  void aNewerSnapshotIsRefused() throws Exception {
    CRC32C checksum = new CRC32C();
    checksum.update(4);
    change(
        "snapshot\\.",
        old -> ByteBuffer.allocate(5).put((byte) 4).putInt((int) checksum.getValue()).array());
    assertRefused("format version 4", "newer release");
  }

  @Test
  void aFolderInUseHereIsRefusedAndStaysLocked() throws Exception {
    try (LockServer server = start()) {
      assertRefused("in use");
    }
    assertOpensWhole();
  }
}
