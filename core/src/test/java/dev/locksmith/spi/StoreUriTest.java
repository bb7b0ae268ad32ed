package dev.locksmith.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URLEncoder;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreUriTest {
  @Test
  void splitsWhatJavaNetUriCannot() {
    StoreUri uri =
        StoreUri.parse(" Kazoo://me:a+b%2Fc@zk_1:2181,[::1],zk3/x%20y?a=1&a=2&b&&c=u@v\n");
    assertThat(uri.scheme()).isEqualTo("kazoo");
    assertThat(uri.user()).contains("me");
    assertThat(uri.password()).contains("a+b/c");
    assertThat(uri.addresses(7))
        .containsExactly(new Address("zk_1", 2181), new Address("::1", 7), new Address("zk3", 7));
    assertThat(uri.path()).isEqualTo("/x y");
    assertThat(uri.optionNames()).containsExactly("a", "b", "c");
    assertThat(uri.option("a")).contains("2");
    assertThat(uri.options("a")).containsExactly("1", "2");
    assertThat(uri).hasToString("kazoo://zk_1:2181,[::1],zk3/x%20y");
  }

  @ParameterizedTest
  @CsvSource({
    "etcd://, localhost:7",
    "etcd://:9, localhost:9",
    "jdbc:mysql://db:9/x?user=me@db, db:9",
    "redis://db?password=a@b, db:7",
    "redis://[::1]:9?password=a@b, [::1]:9",
    "redis://:p@ss@db, db:7"
  })
  void findsTheAddress(String uri, String address) {
    assertThat(StoreUri.parse(uri).addresses(7).get(0)).hasToString(address);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a:0", "a:65536", "a:b", "a,,b", "a,", "::1", "a b"})
  void refusesABadAddress(String hosts) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StoreUri.parse("x://" + hosts).addresses(7));
  }

  @Test
  void readsFlagsInAnyCaseAndRefusesOtherWords() {
    StoreUri uri = StoreUri.parse("x:?a=True&b=OFF&c=maybe");
    assertThat(uri.flag("a", false)).isTrue();
    assertThat(uri.flag("b", true)).isFalse();
    assertThat(uri.flag("absent", true)).isTrue();
    assertThatThrownBy(() -> uri.flag("c", true)).hasMessageContaining("c must be true or false");
  }

  @Property(seed = "1", tries = 300)
  void anEscapedPasswordComesBackWhole(@ForAll("passwords") String password) {
    String escaped = URLEncoder.encode(password, UTF_8).replace("+", "%20");
    StoreUri uri = StoreUri.parse("redis://me:" + escaped + "@db:1/0?password=" + escaped);
    assertThat(uri.password()).contains(password);
    assertThat(uri.option("password")).contains(password);
    assertThat(uri).hasToString("redis://db:1/0");
  }

  @Property(seed = "1", tries = 3000)
  void noPartOfAnUnescapedPasswordIsEverShown(
      @ForAll("passwords") String password, @ForAll("starts") String start) {
    // That is a well-formed URI, with a host and an option, whatever its writer meant.
    Assume.that(!password.matches(".*@.*[?].*=.*"));
    StringBuilder shown = new StringBuilder();
    try {
      StoreUri uri = StoreUri.parse(start + password + "@db:1/0");
      shown.append(uri);
      shown.append(uri.addresses(1));
      uri.allowOnly(Set.of());
    } catch (IllegalArgumentException refused) {
      assertThat(refused).hasNoCause();
      shown.append(refused.getMessage());
    }
    assertThat(shown).doesNotContain("SECRET");
  }

  @Provide
  Arbitrary<String> passwords() {
    return Arbitraries.of("SECRET", "/", "?", "#", "@", ":", "=", "&", "%", "+", ",", " ", "\u00e9")
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<String> starts() {
    return Arbitraries.of("redis://me:", "redis://:", "redis:me:", "redis:/me:", "redis:///:");
  }
}
