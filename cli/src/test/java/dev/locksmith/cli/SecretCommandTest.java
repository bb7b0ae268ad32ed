package dev.locksmith.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.support.SecretFile;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretCommandTest {
  @Test
  void writesAPrivateSecretOnceAndGivesTheLineOfWhatAClientSends(@TempDir Path dir)
      throws IOException {
    Path file = dir.resolve("billing.secret");
    String line = SecretCommand.writeNewSecret(file);
    assertThatThrownBy(() -> SecretCommand.writeNewSecret(file)).hasMessageContaining("exists");

    String sent = SecretFile.readOneOrTwo(file.toString()).get(0);
    assertThat(line).isEqualTo("secrets = [\"sha256:" + Text.sha256(sent) + "\"]");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(SecretCommand.writeNewSecret(dir.resolve("other"))).isNotEqualTo(line);
  }
}
