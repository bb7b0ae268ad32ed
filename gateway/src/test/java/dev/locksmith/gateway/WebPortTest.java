package dev.locksmith.gateway;

import static dev.locksmith.gateway.GatewayRig.BEARER;
import static dev.locksmith.gateway.GatewayRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.locksmith.Lease;
import dev.locksmith.testservers.RawHttp;
import dev.locksmith.testservers.RawHttp.HttpReply;
import java.io.EOFException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The secret, bad input and the limits. */
@Execution(ExecutionMode.CONCURRENT)
class WebPortTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @AutoClose static final GatewayRig RIG = new GatewayRig();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X: none",
        "Authorization: Bearer",
        "Authorization: Bearer open-sesam",
        "Authorization: Bearer open-sesame2",
        "Authorization: Basic open-sesame"
      })
  void onlyTheProbesAnswerWithoutTheSecret(String header) {
    try (RawHttp stranger = RawHttp.to(RIG.port, header)) {
      HttpReply refusal = stranger.call("POST /v1/leases", RIG.body("")).expect(401);
      assertThat(refusal.headers()).containsEntry("www-authenticate", "Bearer");
      assertThat(refusal.body()).doesNotContain("sesam");
      stranger.call("GET /no/such/path", "").expect(401);
      assertThat(stranger.call("GET /", "").expect(308).headers()).containsEntry("location", "ui/");
      stranger.call("GET /healthz", "").expect(200);
      stranger.call("GET /readyz", "").expect(200);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                      | JSON object
          ['a']                                   | JSON object
          {'name':'a'} x                          | well-formed JSON
          {'name':'a','name':'b'}                 | repeats
          {'name':null}                           | name is required
          {'name':7}                              | name must be a string
          {'name':''}                             | 1 to 254 bytes
          {'name':'\\ud800'}                      | well-formed text
          {'name':'a@permit:0'}                   | permit
          {'name':'a','ttl':5}                    | not among the fields
          {'name':'a','ttlMillis':999}            | from 1000 to 60000
          {'name':'a','ttlMillis':'1000'}         | whole number
          {'name':'a','ttlMillis':1e30}           | whole number
          {'name':'a','waitMillis':0.5}           | whole number
          {'name':'a','waitMillis':-1}            | from 0 to 600000
          {'name':'a','shared':'yes'}             | true or false
          {'name':'a','shared':true,'permits':2}  | exclude each other
          {'name':'a','owner':''}                 | owner must be
          """)
  void aBadBodyIsRefusedInPlainWords(String body, String words) {
    assertThat(RIG.call("POST /v1/leases", body).expect(400).body()).contains(words);
  }

  @Test
  void aBodyMayComeAsEditorsAndClientsWriteIt() {
    RIG.call("POST /v1/leases", "\ufeff{'name':'bom',\r\n'ttlMillis':2e3,'owner':null}\r\n")
        .expect(201);
    RawHttp http = RIG.connect();
    http.sendAsItIs(
        """
        POST /v1/leases HTTP/1.1\r
        authorization: bearer  open-sesame\r
        Expect: 100-continue\r
        Transfer-Encoding: chunked\r
        \r
        """);
    http.read().expect(100);
    RIG.kept(http.sendAsItIs("8\r\n{\"name\":\r\n9\r\n\"chunks\"}\r\n0\r\n\r\n").read())
        .expect(201);
  }

  @Test
  void whatIsTooLargeOrNoHttpGetsAProblem() {
    String big = "x".repeat(20_000);
    RIG.call("POST /v1/leases", big).expect(413);
    RIG.call("GET /v1/locks?prefix=" + big, "").expect(414);
    RIG.call("GET /v1/locks", "", "X: " + big).expect(431);
    RIG.call("GET /v1/locks?prefix=%zz", "").expect(400);
    RIG.call("GET /v1/locks?name=a", "").expect(400);
    RIG.call("GET /v2", "").expect(404);
    assertThat(RIG.call("GET /v1/leases", "").expect(405).headers()).containsEntry("Allow", "POST");
    String chunked = "POST /v1/leases HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4e20\r\n" + big;
    RIG.connect().sendAsItIs(chunked).read().expect(413);
    HttpReply garbled =
        RIG.connect().sendAsItIs("GET / HTTP/1.1\r\n" + BEARER + "\0\r\n\r\n").read().expect(400);
    assertThat(garbled.body()).doesNotContain("sesame");
  }

  @Test
  void theDocumentHasEveryRouteAndEveryProblem() throws Exception {
    JsonNode document = new ObjectMapper().readTree(RIG.call("GET /openapi.json", "").body());
    assertThat(document.get("paths").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(ApiRoutes.METHODS.keySet());
    ApiRoutes.METHODS.forEach(
        (path, methods) ->
            assertThat(document.get("paths").get(path).fieldNames())
                .toIterable()
                .map(method -> method.toUpperCase(Locale.ROOT))
                .containsExactlyInAnyOrderElementsOf(methods));
    assertThat(document.at("/components/schemas/Problem/properties/type/enum"))
        .map(JsonNode::asText)
        .containsExactlyElementsOf(
            Stream.of(HttpProblem.Kind.values())
                .map(kind -> "urn:locksmith:problem:" + HttpProblem.word(kind))
                .toList());
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrder() throws Exception {
    try (Lease holder = RIG.java.lock("pipelined").acquire()) {
      RawHttp http = RIG.connect().send("POST /v1/leases", "{'name':'pipelined','waitMillis':200}");
      http.send("GET /healthz", "").read().expect(409);
      http.read().expect(200);
    }
  }

  @Test
  void atItsLimitsItRefusesNewcomersAndStillServesHolders() throws Exception {
    try (GatewayRig rig = new GatewayRig("memory:", new GatewayLimits(3, 1, 99, MINUTE, MINUTE))) {
      HttpReply lease = rig.acquire("'ttlMillis':60000");
      RawHttp waiter = rig.connect().send("POST /v1/leases", rig.body("'waitMillis':90000"));
      eventually(() -> rig.queued() == 1);
      assertThat(rig.acquire("").expect(429).body()).contains("at most 1 requests");
      rig.renew(lease).expect(200);
      waiter.close();
      eventually(() -> rig.queued() == 0);

      rig.call("POST /v1/leases", "{'name':'second','ttlMillis':60000}").expect(201);
      rig.call("POST /v1/leases", "{'name':'third','ttlMillis':60000}").expect(201);
      assertThat(rig.acquire("").expect(429).body()).contains("at most 3 leases");
      rig.release(lease).expect(204);
      rig.acquire("").expect(201);
    }
  }

  @Test
  void aConnectionPastTheLimitIsClosed() throws Exception {
    try (GatewayRig rig = new GatewayRig("memory:", new GatewayLimits(9, 1, 1, MINUTE, MINUTE))) {
      RawHttp first = rig.connect();
      first.call("GET /healthz", "").expect(200);
      assertThatThrownBy(rig.connect()::read).hasCauseInstanceOf(EOFException.class);
      assertThat(first.call("GET /metrics", "").body()).contains("refused_connections_total 1");
    }
  }

  @Test
  void aSilentConnectionIsClosedButAWaitingOneIsNot() throws Exception {
    var limits = new GatewayLimits(9, 9, 99, Duration.ofSeconds(2), MINUTE);
    try (GatewayRig rig = new GatewayRig("memory:", limits)) {
      Lease holder = rig.java.lock(rig.name).acquire();
      RawHttp waiter = rig.connect().send("POST /v1/leases", rig.body("'waitMillis':90000"));
      RawHttp dawdler = rig.connect().sendAsItIs("GET /healthz HT");
      assertThatThrownBy(dawdler::read)
          .isInstanceOf(UncheckedIOException.class)
          .hasCauseInstanceOf(EOFException.class);
      holder.close();
      rig.kept(waiter.read()).expect(201);
    }
  }

  @Test
  void aNewSecretIsTakenUpAndABrokenFileIsNot() throws Exception {
    try (GatewayRig rig = new GatewayRig()) {
      Files.writeString(rig.tokenFile, "two\nlines");
      eventually(() -> rig.log.stream().anyMatch(line -> line.contains("one line")));
      rig.call("GET /metrics", "").expect(200);
      // Tools that build the same bytes every time give all files one time.
      Path next = Files.writeString(Files.createTempFile("secret", ""), "\ufeffnext\r\n");
      Files.setLastModifiedTime(next, Files.getLastModifiedTime(rig.tokenFile));
      Files.move(next, rig.tokenFile, StandardCopyOption.ATOMIC_MOVE);
      try (RawHttp http = RawHttp.to(rig.port, "Authorization: Bearer next")) {
        eventually(() -> http.call("GET /metrics", "").status() == 200);
      }
      rig.call("GET /metrics", "").expect(401);
    }
  }

  /** It only makes settings, so nothing is bound. */
  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1"})
  void plainHttpBeyondLoopbackNeedsAWaiver(String host) {
    var address = new InetSocketAddress(host, 1);
    assertThatThrownBy(() -> new GatewaySettings("memory:", "", address, Path.of("s"), null, false))
        .hasMessageContainingAll("--tls-cert", "--allow-plaintext");
    assertThat(new GatewaySettings("memory:", "", address, Path.of("s"), null, true).tls())
        .isNull();
  }
}
