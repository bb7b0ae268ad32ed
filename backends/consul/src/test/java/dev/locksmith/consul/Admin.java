package dev.locksmith.consul;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testservers.StoreServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;

/** A way into the store behind the backend's back. */
record Admin(StoreServer server, String token) {
  static final HttpClient CLIENT = HttpClient.newHttpClient();

  String send(String method, String path, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + server.address() + "/v1/" + path))
            .header("X-Consul-Token", token)
            .method(method, BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response = CLIENT.send(request, BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isIn(200, 404);
    return response.body();
  }
}
