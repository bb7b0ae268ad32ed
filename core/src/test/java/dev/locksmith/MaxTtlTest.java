package dev.locksmith;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaxTtlTest {
  private static Locks.Builder onForgetfulStore() {
    return Locks.builder(
        settings -> {
          FakeStore store = new FakeStore();
          store.ttl = settings.forForgetfulStore().ttl();
          return store;
        });
  }

  @Test
  void aLongerTtlIsLoweredWithOneWarning() {
    try (Logged logged = new Logged("lowered from 47 s");
        Locks locks = onForgetfulStore().ttl(Duration.ofSeconds(47)).build()) {
      assertThat(locks.ttl()).hasSeconds(10);
      assertThat(logged.lines).singleElement().asString().contains("to 10 s", "max-ttl");
    }
  }

  @Test
  void itRaisesTheLimit() {
    Duration longer = Duration.ofSeconds(48);
    try (Logged logged = new Logged("lowered from 48 s");
        Locks locks = onForgetfulStore().ttl(longer).maxTtl(longer).build()) {
      assertThat(locks.ttl()).isEqualTo(longer);
      assertThat(logged.lines).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "9", "61s", "2m", "ten", "30ms", "-30"})
  void aBadValueIsRefused(String value) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Locks.connect("memory:?max-ttl=" + value))
        .withMessageContaining("max-ttl must be");
  }
}
