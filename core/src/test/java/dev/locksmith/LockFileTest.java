package dev.locksmith;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockFileTest {
  @TempDir Path folder;

  @Test
  void runsUnderAFileInTheTemporaryFolder() throws Exception {
    ProcessBuilder program = Jvms.of(OneLiner.class);
    program.command().add(1, "-Djava.io.tmpdir=" + folder);
    assertThat(Jvms.output(program.start())).isEqualTo("true");
    assertThat(folder.resolve("job.lock")).doesNotExist();
  }

  static final class OneLiner {
    public static void main(String[] arguments) {
      Path file = Path.of(System.getProperty("java.io.tmpdir"), "job.lock");
      LockFile.run("job", () -> System.out.println(Files.exists(file)));
    }

    private OneLiner() {}
  }

  @Test
  void failsAtOnceWhenTakenEvenByThisProcess() {
    assertThatThrownBy(
            () -> LockFile.run(folder, "job", () -> LockFile.run(folder, "job", () -> {})))
        .isInstanceOf(LockBusyException.class)
        .hasMessage("the lock file %s is taken", folder.resolve("job.lock"));
    assertThat(LockFile.call(folder, "job", Lease::token)).isPositive();
  }

  @Test
  void saysWhenTheFileHasVanished() {
    Path file = folder.resolve("job.lock");
    assertThatThrownBy(() -> LockFile.run(folder, "job", () -> Files.delete(file)))
        .isInstanceOf(LockLostException.class)
        .hasMessage("the lock file %s vanished while it was held", file);
  }

  @Test
  void passesOnNullAndFailuresInAFolderWithAnOddName() {
    Path odd = folder.resolve("a b?c=d#e%f+g@h");
    assertThat(LockFile.<String, RuntimeException>call(odd, "job", lease -> null)).isNull();
    assertThatThrownBy(() -> LockFile.call(odd, "job", lease -> Files.size(odd.resolve("none"))))
        .isInstanceOf(NoSuchFileException.class);
    assertThat(odd).isDirectory().isDirectoryNotContaining("glob:**.lock");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "../job", "a/b", "a\nb"})
  void refusesANameThatIsNoFileName(String name) {
    assertThatIllegalArgumentException().isThrownBy(() -> LockFile.run(folder, name, () -> {}));
  }
}
