package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The {@code locksmith.*} properties, as files and the environment give them. */
class SettingsTest extends ContextTest {
  @TempDir Path folder;

  private ConfigurableApplicationContext startWith(String file, String text) throws IOException {
    return BootLine.application()
        .properties(
            "locksmith.backend=memory:",
            "spring.config.location=" + Files.writeString(folder.resolve(file), text).toUri())
        .run();
  }

  private void assertLocksUnder(String prefix, ConfigurableApplicationContext application) {
    try (application;
        Lease lease = application.getBean(Locks.class).lock(job).tryAcquire().orElseThrow()) {
      assertThat(other.list()).extracting(LockInfo::name).containsOnlyOnce(prefix + job);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "locksmith.prefix=staging",
        "\uFEFFlocksmith.prefix = staging \r\n\r\nLocksmith.shutdownWait=5\r\n",
        "LOCKSMITH.PREFIX=staging\nlocksmith.shutdown_wait=5s"
      })
  void aPrefixComesBeforeEveryName(String text) throws IOException {
    assertLocksUnder("staging/", startWith("a.properties", text));
  }

  @Test
  void anEmptyPrefixIsNone() throws IOException {
    assertLocksUnder("", startWith("a.yaml", "locksmith:\n  prefix:\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "a.properties, locksmith.prefx=hunter2, locksmith.prefx, locksmith.prefix",
    "a.properties, locksmith.ttl.seconds=hunter2, locksmith.ttl.seconds, locksmith.ttl",
    "a.yaml, 'locksmith: {backends: hunter2}', locksmith.backends, locksmith.backend"
  })
  void anUnknownPropertyFailsTheStart(String file, String text, String name, String nearest) {
    assertThatThrownBy(() -> startWith(file, text))
        .hasMessageContainingAll("no property " + name + ",", file)
        .hasMessageEndingWith("the nearest is " + nearest)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void theCommandsVariablesAreNoMistake() {
    Map<String, Object> variables =
        Map.of(
            "LOCKSMITH_BACKEND", "memory:",
            "LOCKSMITH_PREFIX", "prod",
            "LOCKSMITH_SECRET_FILE", "/run/secret",
            "LOCKSMITH_SERVICE_HOST", "10.0.0.1");
    StandardEnvironment environment = new StandardEnvironment();
    String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    environment
        .getPropertySources()
        .replace(name, new SystemEnvironmentPropertySource(name, variables));
    assertLocksUnder("prod/", BootLine.application().environment(environment).run());
  }

  @ParameterizedTest
  @CsvSource({
    "locksmith.prefix, a b, prefix",
    "locksmith.ttl, 2m, between 1 s and 60 s",
    "locksmith.backend, spring:mongo, spring:mongodb",
    "locksmith.backend, spring:redis, one primary RedisConnectionFactory",
    "locksmith.backend, spring:datasource?table=a, no option"
  })
  void aBadValueIsReportedInOneLine(String name, String value, String reason) {
    properties.put(name, value);
    assertThatThrownBy(() -> start(Object.class))
        .satisfies(
            failure ->
                assertThat(new SetupFailureAnalyzer().analyze(failure).getDescription())
                    .contains(reason)
                    .hasLineCount(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"locksmith", "defaults"})
  void healthCanBeTurnedOff(String indicators) {
    properties.put("management.health." + indicators + ".enabled", "false");
    assertThat(start(Object.class).getBeanDefinitionNames())
        .noneMatch(name -> name.endsWith("HealthIndicator"));
  }
}
