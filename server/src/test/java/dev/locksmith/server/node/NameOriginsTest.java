package dev.locksmith.server.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.support.DerivedNames;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The server may not use the engine, so it reads by itself the names that the engine makes. */
class NameOriginsTest {
  /** Has names on both sides of the length from which a stem is hashed, in each width of UTF-8. */
  static Stream<String> names() {
    return Stream.of(
        "billing",
        "ann@example.com/report",
        "x".repeat(190),
        "x".repeat(191),
        "\u00e9".repeat(95),
        "\u00e9".repeat(96),
        "\u8a9e".repeat(63),
        "\u8a9e".repeat(64),
        "\ud83d\udd12".repeat(47),
        "\ud83d\udd12".repeat(48));
  }

  @ParameterizedTest
  @MethodSource("names")
  void eachDerivedNameLeadsBackToItsLock(String name) {
    String permit = DerivedNames.prefixOf(name) + "permit:999";
    assertThat(DerivedNames.isPermitOf(name, permit)).isTrue();
    NameOrigins origins = new NameOrigins();
    if (NameOrigins.mayBeLong(name)) {
      origins.remember(name);
    }
    for (String derived :
        List.of(
            permit,
            DerivedNames.marker(name, name, "P1D", "2027-03-14"),
            DerivedNames.marker(name, name, "cron", "2027-03-14T03:30:00Z"),
            DerivedNames.marker(name, name, "Billing.bill", "2027-03-14T03:00"))) {
      String stem = DerivedNames.withoutEnding(derived);
      assertThat(DerivedNames.isHashed(stem) ? origins.behind(stem) : stem).isEqualTo(name);
    }
  }
}
