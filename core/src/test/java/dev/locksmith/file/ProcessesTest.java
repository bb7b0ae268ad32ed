package dev.locksmith.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Jvms;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ProcessesTest {
  @TempDir Path folder;

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void sixteenProcessesAddingAThousandEachReach16000() throws Exception {
    Path counter = Files.write(folder.resolve("counter"), new byte[2 * Long.BYTES]);
    List<Process> adders = new ArrayList<>();
    try {
      for (int i = 0; i < 16; i++) {
        adders.add(Jvms.of(Adder.class, "file://" + folder, counter, 1000).start());
      }
      for (Process adder : adders) {
        assertThat(Jvms.output(adder)).isEmpty();
      }
    } finally {
      adders.forEach(Process::destroyForcibly);
    }
    assertThat(ByteBuffer.wrap(Files.readAllBytes(counter)).getLong()).isEqualTo(16_000);
  }

  @Test
  void fileAloneIsAFolderUnderHomeWhateverElseTheEnvironmentSays() throws Exception {
    Path counter = Files.write(folder.resolve("counter"), new byte[2 * Long.BYTES]);
    ProcessBuilder adder = Jvms.of(Adder.class, "file:", counter, 1);
    adder.environment().put("HOME", folder.toString());
    adder.environment().put("XDG_STATE_HOME", folder.resolve("xdg").toString());
    Jvms.output(adder.start());
    assertThat(folder.resolve(".local/state/locksmith/locks/.locksmith")).isNotEmptyDirectory();
  }

  /** Adds to a file that holds a count and the last token. */
  static final class Adder {
    public static void main(String[] arguments) throws Exception {
      Path counter = Path.of(arguments[1]);
      try (Locks locks = Locks.connect(arguments[0])) {
        for (int i = Integer.parseInt(arguments[2]); i > 0; i--) {
          try (Lease lease = locks.lock("counter").acquire()) {
            ByteBuffer state = ByteBuffer.wrap(Files.readAllBytes(counter));
            if (lease.token() <= state.getLong(Long.BYTES)) {
              throw new AssertionError("the token did not rise");
            }
            state.putLong(0, state.getLong(0) + 1).putLong(Long.BYTES, lease.token());
            Files.write(counter, state.array(), StandardOpenOption.WRITE);
          }
        }
      }
    }

    private Adder() {}
  }
}
