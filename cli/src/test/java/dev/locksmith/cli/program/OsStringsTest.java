package dev.locksmith.cli.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class OsStringsTest {
  @Test
  void anyBytesComeBackUnchanged() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = new byte[random.nextInt(8)];
      random.nextBytes(bytes);
      assertThat(OsStrings.encode(String.join("\0", OsStrings.split(bytes)))).isEqualTo(bytes);
    }
  }

  @Test
  void utf8IsTextAndNothingElseIs() {
    assertThat(OsStrings.split("café 💀\0\0?".getBytes(UTF_8)))
        .containsExactly("café 💀", "", "?")
        .allMatch(OsStrings::isText);
    assertThat(OsStrings.split(new byte[] {'a', (byte) 0xE9})).noneMatch(OsStrings::isText);
  }
}
