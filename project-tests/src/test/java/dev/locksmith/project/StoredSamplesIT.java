package dev.locksmith.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.locksmith.project.Sample.Row;
import dev.locksmith.testservers.StoreServer;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.Base64;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/**
 * Puts what release 0.1.0 wrote into real stores, with none of our code, and opens it. The samples
 * must never be edited: a new format gets new ones beside them.
 */
class StoredSamplesIT {
  private final HttpClient http = HttpClient.newHttpClient();

  @Test
  void files(@TempDir Path folder) throws Exception {
    Sample sample = Sample.of("file");
    for (Row entry : sample.entries()) {
      Path file = folder.resolve(entry.text(0));
      Files.createDirectories(file.getParent());
      Files.write(file, entry.bytes(1));
    }
    sample.assertOpensWholeAt(folder.toUri().toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "redlock"})
  void redis(String scheme) throws Exception {
    Sample sample = Sample.of(scheme);
    try (StoreServer server =
            StoreServer.start("redis", "--appendonly", "yes", "--appendfsync", "always");
        Jedis jedis = new Jedis("127.0.0.1", server.port(), 30_000)) {
      for (Row command : sample.entries()) {
        byte[][] arguments =
            IntStream.range(1, command.fields().size())
                .mapToObj(command::bytes)
                .toArray(byte[][]::new);
        jedis.sendCommand(() -> command.bytes(0), arguments);
      }
      sample.assertOpensWholeAt(scheme + "://" + server.address());
    }
  }

  @ParameterizedTest
  @CsvSource({"postgres, postgresql, postgres?user=postgres", "mariadb, mariadb, mysql?user=root"})
  void sql(String kind, String scheme, String database) throws Exception {
    Sample sample = Sample.of(scheme);
    try (StoreServer server = StoreServer.start(kind)) {
      String url = "jdbc:%s://%s/%s".formatted(scheme, server.address(), database);
      try (Connection connection = DriverManager.getConnection(url);
          Statement statement = connection.createStatement()) {
        for (Row sql : sample.entries()) {
          statement.execute(sql.text(0));
        }
      }
      sample.assertOpensWholeAt(url);
    }
  }

  @Test
  void mongodb() throws Exception {
    Sample sample = Sample.of("mongodb");
    try (StoreServer server = StoreServer.start("mongo");
        MongoClient client = MongoClients.create("mongodb://" + server.address())) {
      for (Row entry : sample.entries()) {
        client
            .getDatabase("app")
            .getCollection(entry.text(0))
            .insertOne(Document.parse(entry.text(1)));
      }
      sample.assertOpensWholeAt("mongodb://" + server.address() + "/app");
    }
  }

  @Test
  void zookeeper() throws Exception {
    Sample sample = Sample.of("zookeeper");
    try (StoreServer server = StoreServer.start("zookeeper");
        ZooKeeper zk = new ZooKeeper(server.address(), 30_000, event -> {})) {
      await().atMost(Duration.ofMinutes(1)).until(() -> zk.getState().isConnected());
      for (Row node : sample.entries()) {
        zk.create(node.text(0), node.bytes(1), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      }
      sample.assertOpensWholeAt("zookeeper://" + server.address());
    }
  }

  @Test
  void etcd() throws Exception {
    Sample sample = Sample.of("etcd");
    Base64.Encoder base64 = Base64.getEncoder();
    try (StoreServer server = StoreServer.start("etcd")) {
      for (Row key : sample.entries()) {
        String body =
            "{\"key\":\"%s\",\"value\":\"%s\"}"
                .formatted(
                    base64.encodeToString(key.bytes(0)), base64.encodeToString(key.bytes(1)));
        send(server, "POST", "/v3/kv/put", body);
      }
      sample.assertOpensWholeAt("etcd://" + server.address());
    }
  }

  @Test
  void etcdVersion2() throws Exception {
    Sample sample = Sample.of("etcd2");
    try (StoreServer server = StoreServer.start("etcd")) {
      for (Row key : sample.entries()) {
        String query = "?value=" + URLEncoder.encode(key.text(1), UTF_8);
        assertThat(send(server, "PUT", "/v2/keys" + key.text(0) + query, ""))
            .as("the key's index, which is part of its token")
            .contains("\"createdIndex\":" + key.text(2) + "}");
      }
      sample.assertOpensWholeAt("etcd2://" + server.address());
    }
  }

  @Test
  void consul() throws Exception {
    Sample sample = Sample.of("consul");
    try (StoreServer server = StoreServer.start("consul")) {
      for (Row key : sample.entries()) {
        send(server, "PUT", "/v1/kv/" + key.text(0), key.text(1));
      }
      sample.assertOpensWholeAt("consul://" + server.address());
    }
  }

  @Test
  void memcached() throws Exception {
    Sample sample = Sample.of("memcached");
    try (StoreServer server = StoreServer.start("memcached", "-M");
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      for (Row key : sample.entries()) {
        String set =
            "set %s 0 0 %d\r\n%s\r\n".formatted(key.text(0), key.bytes(1).length, key.text(1));
        socket.getOutputStream().write(set.getBytes(UTF_8));
        assertThat(socket.getInputStream().readNBytes(8)).asString(UTF_8).isEqualTo("STORED\r\n");
      }
      sample.assertOpensWholeAt("memcached://" + server.address());
    }
  }

  private String send(StoreServer server, String method, String path, String body)
      throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + server.address() + path))
            .version(HttpClient.Version.HTTP_1_1)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isIn(200, 201);
    return response.body();
  }
}
