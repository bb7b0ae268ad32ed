package dev.locksmith.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineSettingsTest {
  @Test
  void onlyAPortThatKubernetesSetForAServiceCountsAsUnset() {
    Map<String, String> variables =
        Map.of(
            "LOCKSMITH_PORT", "tcp://127.0.0.1:9000",
            "LOCKSMITH_HTTP_PORT", "9080",
            "LOCKSMITH_AUTH_TOKEN", "tcp://secret:1");
    assertThat(CommandLineSettings.merge(variables, new String[0]).orElseThrow())
        .containsOnlyKeys("LOCKSMITH_HTTP_PORT", "LOCKSMITH_AUTH_TOKEN");
  }

  @ParameterizedTest
  @CsvSource({
    "LOCKSMITH_ACCES_FILE, LOCKSMITH_ACCESS_FILE",
    "LOCKSMITH_AUTH_TOKEN_FIEL, LOCKSMITH_AUTH_TOKEN_FILE",
    "LOCKSMITH_PEER, LOCKSMITH_PEERS",
    "LOCKSMTH_TLS, LOCKSMITH_TLS",
    "locksmith_tls, LOCKSMITH_TLS"
  })
  void aMisspeltVariableIsRefusedWithoutItsValue(String given, String meant) {
    assertThatThrownBy(() -> CommandLineSettings.merge(Map.of(given, "hunter2"), new String[0]))
        .hasMessage(given + " is no setting: write " + meant + ", or unset it");
  }

  @ParameterizedTest
  @ValueSource(strings = {"BACKEND", "PREFIX", "PERIOD", "HOST", "TOKEN_FILE", "SERVICE_PORT"})
  void theVariablesOfOtherProgramsPass(String name) {
    assertThat(CommandLineSettings.merge(Map.of("LOCKSMITH_" + name, "1"), new String[0]))
        .isPresent();
  }
}
