package dev.locksmith.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.DistributedLock;
import dev.locksmith.Jvms;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockLostException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PidFileTest extends OnFiles {
  /** Defines AdmitOne's two steps for a shell script, with the lock file in $1. */
  private static final String ADMIT_ONE =
      """
      file=$1
      take() { echo $$ >>"$file" && read -r first _ 2>/dev/null <"$file" && [ "$first" = $$ ]; }
      give() { rm "$file"; }
      """;

  private Process admitOne(String script) throws IOException {
    return new ProcessBuilder("sh", "-c", ADMIT_ONE + script, "sh", pidFile().toString())
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .start();
  }

  private Process admitOneHolding() throws IOException {
    Process holder = admitOne("take && echo held && read -r _; give");
    assertThat(holder.inputReader().readLine()).isEqualTo("held");
    return holder;
  }

  @Test
  void ourHolderKeepsAdmitOneOut() throws Exception {
    String attempt = "if take; then give; echo in; else echo out; fi";
    try (Lease lease = tryJob().orElseThrow()) {
      assertThat(Jvms.output(admitOne(attempt))).isEqualTo("out");
      lease.holdFor(HOUR);
    }
    assertThat(Jvms.output(admitOne(attempt))).isEqualTo("in");
  }

  @Test
  void readersKeepAdmitOneOutUntilTheLastLeaves() throws Exception {
    String attempt = "if take; then give; echo in; else echo out; fi";
    Lease first = tryReading().orElseThrow();
    Lease second = tryReading().orElseThrow();
    first.holdFor(HOUR);
    first.close();
    assertThat(Jvms.output(admitOne(attempt))).isEqualTo("out");
    second.close();
    assertThat(Jvms.output(admitOne(attempt))).isEqualTo("in");
  }

  @Test
  void anAdmitOneHolderKeepsUsOutIsListedAndCannotBeEvicted() throws Exception {
    Process holder = admitOneHolding();
    try {
      assertThat(tryJob()).isEmpty();
      assertThat(tryReading()).isEmpty();
      assertThat(client().list())
          .extracting(LockInfo::owner)
          .containsExactly("pid " + holder.pid());
      assertThatThrownBy(() -> client().evict("job")).hasMessageContaining("cannot be evicted");
    } finally {
      holder.getOutputStream().close();
    }
    assertThat(holder.waitFor()).isZero();
    assertThat(tryJob()).isPresent();
  }

  @Test
  void aCrashedAdmitOneHolderIsRecovered() throws Exception {
    admitOneHolding().toHandle().destroyForcibly();
    client().lock("job").acquire().close();
    assertThat(pidFile()).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void weAndAdmitOneLoseNoUpdateInARace(boolean shared) throws Exception {
    Path counter = Files.writeString(folder.resolve("counter"), "0\n");
    Process rival =
        admitOne(
            """
            i=0
            while [ $i -lt 200 ]; do
              if take; then read -r n <counter; echo $((n + 1)) >counter; give; i=$((i + 1)); fi
              sleep 0.002
            done
            """);
    int ours = 0;
    try {
      for (DistributedLock lock = shared ? client().sharedLock("job") : client().lock("job");
          rival.isAlive();
          ours++) {
        try (Lease lease = lock.acquire()) {
          int count = Integer.parseInt(Files.readString(counter).strip());
          Thread.sleep(1);
          Files.writeString(counter, (count + 1) + "\n");
        }
        Thread.sleep(1);
      }
    } finally {
      rival.destroyForcibly();
    }
    assertThat(ours).isPositive();
    assertThat(counter).hasContent(String.valueOf(200 + ours));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\0\0\0\0", "1 locksmith gone\n7\n", "2147483000\r\n", "2147483000"})
  void whatACrashLeavesIsRecovered(String content) throws Exception {
    Files.writeString(pidFile(), content);
    tryJob().orElseThrow().close();
    assertThat(pidFile()).doesNotExist();

    Files.writeString(pidFile(), content);
    tryReading().orElseThrow().close();
    assertThat(pidFile()).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GEM\n  specs:\n", "2147483000\nnotes\n", "2147483000 apples\n"})
  void aFileWithOtherContentIsRefusedAndLeftAlone(String content) throws Exception {
    Files.writeString(pidFile(), content);
    assertThatThrownBy(this::tryJob).hasMessageContaining("job.lock is not a lock file");
    assertThat(client().list()).isEmpty();
    assertThat(Files.readString(pidFile())).isEqualTo(content);
  }

  @Test
  void aHolderWhoseFileIsReplacedLosesAndLeavesTheNewOne() throws Exception {
    Lease lease = tryJob().orElseThrow();
    Files.delete(pidFile());
    Files.writeString(pidFile(), "1\n");
    assertThatThrownBy(() -> lease.holdFor(HOUR)).isInstanceOf(LockLostException.class);
    assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
    assertThat(pidFile()).hasContent("1");
  }
}
