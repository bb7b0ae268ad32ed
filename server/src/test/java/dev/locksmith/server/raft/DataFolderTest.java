package dev.locksmith.server.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.server.LockServer;
import dev.locksmith.server.StartException;
import dev.locksmith.server.config.ServerConfig;
import dev.locksmith.server.node.Observer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    try (Stream<Path> files = Files.walk(SAMPLE)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, dir.resolve(SAMPLE.relativize(file)));
      }
    }
    variables.put("LOCKSMITH_DATA_DIR", dir.toString());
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

  private void assertOpensWhole() throws Exception {
    try (LockServer server = start();
        Locks locks = Locks.connect("locksmith://127.0.0.1:" + variables.get("LOCKSMITH_PORT"))) {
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
    Files.writeString(dir.resolve("member"), "format=2\n");
    assertRefused("format version 2", "run a newer one");
  }

  @Test
  void aNewerSnapshotIsRefused() throws Exception {
    CRC32C checksum = new CRC32C();
    checksum.update(2);
    change(
        "snapshot\\.",
        old -> ByteBuffer.allocate(5).put((byte) 2).putInt((int) checksum.getValue()).array());
    assertRefused("format version 2", "newer release");
  }

  @Test
  void aFolderInUseHereIsRefusedAndStaysLocked() throws Exception {
    try (LockServer server = start()) {
      assertRefused("in use");
    }
    assertOpensWhole();
  }
}
