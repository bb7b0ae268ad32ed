package dev.locksmith.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.locksmith.gateway.GatewaySettings;
import dev.locksmith.gateway.HttpGateway;
import dev.locksmith.testservers.RawHttp;
import dev.locksmith.testservers.RawHttp.HttpReply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replays a frozen exchange with version 1 of the HTTP API, whose lines are requests and answers by
 * turns. In an answer, "*" is any text and "#" any number, and a later release may add fields.
 */
class GatewaySampleTest {
  private final ObjectMapper json = new ObjectMapper();

  @Test
  void versionOneIsAnsweredAsItWas(@TempDir Path dir) throws IOException {
    List<String> lines = Files.readAllLines(Path.of("src/test/resources/gateway-api-v1.txt"));
    var settings =
        new GatewaySettings(
            "file://" + dir.resolve("locks"),
            "",
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            Files.writeString(dir.resolve("secret"), "open-sesame"),
            null,
            false);
    try (HttpGateway gateway = GatewayWiring.open(settings, false, line -> {});
        RawHttp http =
            RawHttp.to(URI.create(gateway.url()).getPort(), "Authorization: Bearer open-sesame")) {
      String id = "";
      for (int i = 0; i < lines.size(); i += 2) {
        String[] request = (lines.get(i) + " ").split(" ", 3);
        String[] answer = (lines.get(i + 1) + " ").split(" ", 2);
        HttpReply reply =
            http.call(request[0] + " " + request[1].replace("ID", id), request[2].strip())
                .expect(Integer.parseInt(answer[0]));
        assertMatches(json.readTree(answer[1]), json.readTree(reply.body()), reply.body());
        id = reply.status() == 201 ? reply.field("id") : id;
      }
    }
  }

  private static void assertMatches(JsonNode frozen, JsonNode actual, String body) {
    if (frozen.isObject()) {
      frozen
          .properties()
          .forEach(field -> assertMatches(field.getValue(), actual.path(field.getKey()), body));
    } else if (frozen.isArray()) {
      assertThat(actual).as(body).hasSameSizeAs(frozen);
      for (int i = 0; i < frozen.size(); i++) {
        assertMatches(frozen.get(i), actual.path(i), body);
      }
    } else if (frozen.asText().equals("*")) {
      assertThat(actual.isTextual()).as(body).isTrue();
    } else if (frozen.asText().equals("#")) {
      assertThat(actual.isNumber()).as(body).isTrue();
    } else {
      assertThat(actual).as(body).isEqualTo(frozen);
    }
  }
}
