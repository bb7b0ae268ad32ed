package dev.locksmith.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassicProtocolTest {
  @Test
  void aFrameIsATypeALengthAndTheTag() {
    assertThat(new ServerMessage(ServerMessage.Type.ACQUIRE, "é").encode())
        .asHexString()
        .isEqualTo("0002C3A9");
    assertThat(new ServerMessage(ServerMessage.Type.RELEASE, "a").encode())
        .containsExactly(1, 1, 'a');
    assertThat(new ClientMessage("a").encode()).containsExactly(0, 1, 'a');
  }

  @Property(seed = "1")
  void anyTagComesBackTheSame(
      @ForAll ServerMessage.Type type, @ForAll @StringLength(min = 1, max = 84) String tag)
      throws Exception {
    Assume.that(UTF_8.newEncoder().canEncode(tag));
    ServerMessage message = new ServerMessage(type, tag);
    assertThat(ServerMessage.decode(ByteBuffer.wrap(message.encode()))).isEqualTo(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"02", "0000", "00ff", "0001ff", "0002c080", "0003eda080"})
  void aBadTypeLengthOrEncodingIsRefused(String hex) {
    assertThatThrownBy(() -> ServerMessage.decode(ByteBuffer.wrap(HexFormat.of().parseHex(hex))))
        .isInstanceOf(BadFrameException.class);
  }

  @Test
  void aTagThatCannotBeSentIsRefused() {
    for (String tag : new String[] {"", "x".repeat(255), "\ud800"}) {
      assertThatThrownBy(() -> new ClientMessage(tag).encode())
          .isInstanceOf(IllegalArgumentException.class);
    }
    assertThat(new ClientMessage("\uFFFD" + "x".repeat(251)).encode()).hasSize(256);
  }
}
