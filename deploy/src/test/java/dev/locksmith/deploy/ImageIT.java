package dev.locksmith.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.security.auth.module.UnixSystem;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testservers.Ports;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the image on an empty base, unpacks it, and runs it on this host's sh and JVM. */
class ImageIT {
  private static final boolean ROOT = new UnixSystem().getUid() == 0;

  @TempDir static Path dir;
  private static Path root;
  private static JsonNode config;
  private static String listing = "";

  @BeforeAll
  static void buildAndUnpack() throws Exception {
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
    String tar = dir.resolve("image.tar").toString();
    Commands.run("./build-image", "--base", "scratch", "--tar", tar);
    Commands.run("tar", "-xf", tar, "-C", dir.toString());
    JsonNode manifest = json("manifest.json").get(0);
    config = json(manifest.get("Config").asText()).get("config");
    root = Files.createDirectory(dir.resolve("root"));
    for (JsonNode layer : manifest.get("Layers")) {
      String file = dir.resolve(layer.asText()).toString();
      listing +=
          Commands.run(
              "tar", "--warning=none", "--numeric-owner", "-xvvf", file, "-C", root.toString());
    }
  }

  @Test
  void itBindsEveryInterfaceAndItsUserOwnsOnlyTheVolume() {
    assertThat(config.get("User").asText()).isEqualTo("10001:10001");
    assertThat(config.get("Volumes").fieldNames())
        .toIterable()
        .containsExactly("/var/lib/locksmith");
    assertThat(config.get("ExposedPorts").has("9000/tcp")).isTrue();
    assertThat(texts(config.get("Env")))
        .contains("LOCKSMITH_BIND=0.0.0.0", "LOCKSMITH_DATA_DIR=/var/lib/locksmith");
    assertThat(listing.lines().filter(line -> !line.matches("[-d]rw.r-.r-. 0/0 .*")))
        .singleElement()
        .asString()
        .matches("drwx------ 10001/10001 .* var/lib/locksmith/");
  }

  @Test
  void itsEntryPointBecomesTheServerAndStopsCleanly() throws Exception {
    JsonNode service = Commands.compose("compose.yaml").at("/services/locksmith");
    try (Ports ports = Ports.reserve()) {
      ProcessBuilder entry = entryPoint(service, ports.first());
      ProcessBuilder probe =
          new ProcessBuilder(
              texts(service.at("/healthcheck/test")).stream()
                  .skip(1)
                  .map(word -> word.replace("$$", "$"))
                  .toList());
      probe.environment().putAll(entry.environment());
      Commands.run(1, probe);

      Path log = dir.resolve("log");
      Process server = entry.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      try {
        await()
            .atMost(Duration.ofSeconds(90))
            .until(() -> !server.isAlive() || probe.start().waitFor() == 0);
        assertThat(server.isAlive()).as(Files.readString(log)).isTrue();
        assertThat(server.info().command().orElseThrow()).endsWith("/java");
        assertThat(Files.getAttribute(Path.of("/proc/" + server.pid()), "unix:uid"))
            .isNotEqualTo(0);
        try (Locks locks = Locks.connect("locksmith://127.0.0.1:" + ports.first());
            Lease lease = locks.lock("job").acquire();
            InputStream metrics =
                URI.create("http://127.0.0.1:" + (ports.first() + 2) + "/metrics")
                    .toURL()
                    .openStream()) {
          assertThat(metrics).asString(UTF_8).containsPattern("(?m)^locksmith_locks\\S* 1");
        }

        server.destroy();
        assertThat(server.waitFor(30, TimeUnit.SECONDS)).isTrue();
        assertThat(server.exitValue()).as(Files.readString(log)).isZero();
        assertThat(root.resolve("var/lib/locksmith/member")).exists();
      } finally {
        server.destroyForcibly().waitFor();
      }
    }
  }

  /** Has the image's and the service's variables, moved to loopback and the unpacked folder. */
  private static ProcessBuilder entryPoint(JsonNode service, int port) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      String[] user = config.get("User").asText().split(":", 2);
      command.addAll(List.of("setpriv", "--reuid", user[0], "--regid", user[1], "--clear-groups"));
    }
    command.add(root + config.get("Entrypoint").get(0).asText());
    ProcessBuilder entry = new ProcessBuilder(command).directory(root.toFile());
    Map<String, String> variables = entry.environment();
    variables.clear();
    for (String variable : texts(config.get("Env"))) {
      String[] pair = variable.split("=", 2);
      variables.put(pair[0], pair[1]);
    }
    variables.putAll(Commands.environment(service));
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    variables.put("LOCKSMITH_DATA_DIR", root + variables.get("LOCKSMITH_DATA_DIR"));
    variables.put("LOCKSMITH_BIND", "127.0.0.1");
    variables.put("LOCKSMITH_PORT", String.valueOf(port));
    variables.put("LOCKSMITH_HTTP_PORT", String.valueOf(port + 1));
    variables.put("OTEL_EXPORTER_PROMETHEUS_PORT", String.valueOf(port + 2));
    return entry;
  }

  private static JsonNode json(String file) throws Exception {
    return new ObjectMapper().readTree(dir.resolve(file).toFile());
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }
}
