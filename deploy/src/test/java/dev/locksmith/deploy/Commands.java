package dev.locksmith.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.locksmith.testservers.Installed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the tools that read the deployment files. */
final class Commands {
  private Commands() {}

  /** Expects success, and returns all that was printed. */
  static String run(String... command) throws Exception {
    return run(0, new ProcessBuilder(command));
  }

  static String run(int status, ProcessBuilder command) throws Exception {
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s: %s", command.command(), output).isEqualTo(status);
    return output;
  }

  /** Returns a compose file as Compose itself has checked and resolved it. */
  static JsonNode compose(String file) throws Exception {
    Installed.require("docker-compose");
    ProcessBuilder config = new ProcessBuilder(List.of("docker-compose", "-f", file, "config"));
    config.environment().keySet().removeIf(name -> name.startsWith("LOCKSMITH_"));
    return new YAMLMapper().readTree(run(0, config));
  }

  static Map<String, String> environment(JsonNode service) {
    Map<String, String> variables = new HashMap<>();
    for (Map.Entry<String, JsonNode> variable : service.get("environment").properties()) {
      variables.put(variable.getKey(), variable.getValue().asText());
    }
    return variables;
  }
}
