package dev.locksmith.redis;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.locksmith.spi.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodesFileTest {
  @TempDir private Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF[\r\n\t{ address: 'localhost', port: 7001 },\r\n\t{ address: 'b', port: 7002 }\r\n]",
        "[{\"address\":\"localhost\",\"port\":7001},{\"address\":\"b\",\"port\":7002}]\n",
        "\n[ {Port: '7001', ADDRESS: ' localhost '}, // spare\n\n /* x */ {address: b, port: 7002}, ]\n\n"
      })
  void readsTheFileAsItIsSaved(String text) throws IOException {
    assertThat(NodesFile.read(file(text.getBytes(UTF_8))))
        .containsExactly(new Address("localhost", 7001), new Address("b", 7002));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `` | no list of nodes
          [] | lists no node
          localhost:7001 | no list of nodes at line 1
          [{address: 'a', port: 1} | no list of nodes
          [{address: 'a', port: 1}] [{address: 'b', port: 1}] | more after the list
          [{address: 'a'}] | an address, a port and nothing else
          [{address: 'a', port: 1, password: 's3cret'}] | nothing else
          [{address: 'a', port: 1, address: 'b', port: 2}] | same key twice
          [{address: 'a', port: 70000}] | between 1 and 65535
          [{address: 'a', port: 1.5}] | must be a number
          [{address: 'a:1', port: 1}] | an address must be
          """)
  void aWrongFileSaysWhy(String text, String because) throws IOException {
    assertWrong(file(text.getBytes(UTF_8)), because);
  }

  @Test
  void aFileThatCannotBeReadSaysWhy() throws IOException {
    assertWrong(dir.resolve("missing"), "does not exist");
    assertWrong(dir, "not a file");
    assertWrong(file(new byte[2 << 20]), "1 MiB");
    assertWrong(file("[]".getBytes(UTF_16)), "save it as UTF-8");
  }

  private static void assertWrong(Path file, String because) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NodesFile.read(file))
        .withMessageContainingAll(file.toString(), because)
        .withMessageNotContaining("s3cret");
  }

  private Path file(byte[] content) throws IOException {
    return Files.write(dir.resolve("RedisNodes.txt"), content);
  }
}
