package dev.locksmith.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.server.telemetry.Audit;
import dev.locksmith.support.Reloadable;
import dev.locksmith.support.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadableTest {
  private final Audit audit = new Audit();
  private Path file;
  private Reloadable<List<String>> secrets;

  @BeforeEach
  void read(@TempDir Path dir) throws IOException {
    file = Files.writeString(dir.resolve("secret"), "old");
    secrets = new Reloadable<>("it", List.of(file), () -> SecretFile.readOneOrTwo(file.toString()));
  }

  private List<String> afterLooks(String text, int looks) throws IOException {
    Files.writeString(file, text);
    for (int look = 0; look < looks; look++) {
      secrets.reloadIfSettled(audit);
    }
    return secrets.current();
  }

  @Test
  void aFileThatIsStillBeingWrittenIsNotTakenUp() throws IOException {
    assertThat(afterLooks("o", 1)).containsExactly("old");
    assertThat(afterLooks("old\r\nne", 1)).containsExactly("old");
    assertThat(afterLooks("old\r\nnew\r\n", 2)).containsExactly("old", "new");
  }

  @Test
  void aBrokenFileIsReportedOnceAndCountsUntilItIsMended() throws IOException {
    assertThat(afterLooks("#production\nnew", 5)).containsExactly("old");
    assertThat(audit.count(Audit.Event.FAILED_RELOAD)).isOne();
    assertThat(audit.brokenFiles()).isOne();
    assertThat(afterLooks("old", 2)).containsExactly("old");
    assertThat(audit.brokenFiles()).isZero();
  }
}
