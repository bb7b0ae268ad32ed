package dev.locksmith.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.locksmith.JobRun;
import dev.locksmith.JobRun.Outcome;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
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
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gateway as {@code serve} puts it together. Each answer is held against its own document. */
class GatewayWiringTest {
  private static final String BEARER = "Authorization: Bearer open-sesame";
  private static final String KEY = "Idempotency-Key: k";

  @TempDir Path dir;
  @AutoClose HttpGateway gateway;
  @AutoClose RawHttp http;
  @AutoClose Locks java;
  private OpenApiCheck document;

  @BeforeEach
  void start() throws IOException {
    Files.writeString(dir.resolve("secret"), "open-sesame");
    gateway = open(false);
    http = connect(gateway, BEARER);
    java = Locks.connect(store());
    document = new OpenApiCheck(http.call("GET /openapi.json", "").expect(200).body());
  }

  private String store() {
    return "file://" + dir.resolve("locks");
  }

  private HttpGateway open(boolean allowsEvicting) {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    var settings = new GatewaySettings(store(), "", address, dir.resolve("secret"), null, false);
    return GatewayWiring.open(settings, allowsEvicting, line -> {});
  }

  private static RawHttp connect(HttpGateway gateway, String... headers) {
    return RawHttp.to(URI.create(gateway.url()).getPort(), headers);
  }

  private HttpReply call(int status, String request, String body, String... headers)
      throws IOException {
    HttpReply reply = http.call(request, body, headers).expect(status);
    document.check(request, body, reply);
    return reply;
  }

  private static String outcomeOf(HttpReply run) {
    return "PUT /v1/runs/" + run.field("id") + "/outcome";
  }

  @Test
  void theDocumentDescribesEveryAnswerAndNoneThatNeverComes() throws IOException {
    String terms = "{'name':'a;b','owner':'é','ttlMillis':60000,'waitMillis':1,'shared':false}";
    String lease = "/v1/leases/" + call(201, "POST /v1/leases", terms, KEY).field("id");
    call(409, "POST /v1/leases", "{'name':'a;b'}");
    call(422, "POST /v1/leases", "{'name':'c'}", KEY);
    call(400, "POST /v1/leases", "{}");
    call(200, "POST " + lease + "/renew", "");
    assertThat(call(200, "GET /v1/locks?prefix=a;", "").field("name")).isEqualTo("a;b");
    call(400, "GET /v1/locks?prefx=a", "");
    call(400, "PUT " + lease.replace("leases", "runs") + "/outcome", "{'exitStatus':0}");
    call(204, "DELETE " + lease, "");
    call(410, "POST " + lease + "/renew", "");
    call(410, "DELETE /v1/leases/unknown", "");
    call(410, "POST /v1/leases", terms, KEY);

    String yearly = "{'name':'j','cron':'0 0 1 1 *','zone':'UTC','ttlMillis':60000}";
    String key = "Idempotency-Key: j";
    HttpReply run = call(201, "POST /v1/runs", yearly, key);
    call(200, "GET /v1/runs?name=j", "");
    call(200, "GET /v1/jobs", "");
    call(422, "POST /v1/runs", "{'name':'j','oncePer':'1d'}", key);
    call(400, "POST /v1/runs", "{'name':'j','cron':'often'}");
    call(204, outcomeOf(run), "{'outcome':'succeeded'}");
    call(410, "PUT /v1/runs/unknown/outcome", "{'exitStatus':0}");
    call(410, "POST /v1/runs", yearly, key);
    assertThat(call(409, "POST /v1/runs", yearly).field("result")).isEqualTo("elsewhere");
    assertThat(call(200, "GET /v1/runs?name=j", "").field("outcome")).isEqualTo("succeeded");
    call(400, "GET /v1/runs", "");
    assertThat(call(200, "GET /v1/jobs", "").field("state")).isEqualTo("ok");
    assertThat(call(200, "GET /metrics", "").body())
        .contains("locksmith_job_state{name=\"j\",state=\"ok\"} 1", "locksmith_gateway_leases 0");
    call(200, "GET /healthz", "");
    call(200, "GET /readyz", "");
    call(200, "GET /openapi.json", "");

    try (RawHttp stranger = connect(gateway)) {
      for (String request :
          List.of(
              "POST /v1/leases",
              "POST " + lease + "/renew",
              "DELETE " + lease,
              "POST /v1/runs",
              outcomeOf(run),
              "GET /v1/runs",
              "GET /v1/locks",
              "GET /v1/jobs",
              "GET /metrics",
              "GET /openapi.json")) {
        document.check(request, "", stranger.call(request, "").expect(401));
      }
    }
    // The gateway's own tests bring about its limits and outages, which have the same schema.
    assertThat(document.unseen).allMatch(answer -> answer.matches(".* (429|503|default)"));
  }

  @Test
  void aPeriodIsGivenBackRetriedAndThenSettled() throws IOException {
    String terms =
        "{'name':'billing','oncePer':'5y','retries':2,'retryDelayMillis':0,'owner':'host-a'}";
    call(204, outcomeOf(call(201, "POST /v1/runs", terms)), "{'outcome':'not-started'}");
    HttpReply first = call(201, "POST /v1/runs", terms);
    assertThat(first.number("attempt")).isOne();
    call(200, "POST /v1/leases/" + first.field("id") + "/renew", "");
    call(400, outcomeOf(first), "{'outcome':'succeeded','exitStatus':3}");
    call(204, outcomeOf(first), "{'exitStatus':3}");
    call(204, outcomeOf(first), "{'exitStatus':3}");
    call(204, outcomeOf(call(201, "POST /v1/runs", terms)), "{'outcome':'stopped','exitStatus':0}");
    call(204, "DELETE /v1/leases/" + call(201, "POST /v1/runs", terms).field("id"), "");

    assertThat(call(409, "POST /v1/runs", terms).field("result")).isEqualTo("failed-elsewhere");
    assertThat(java.history("billing"))
        .extracting(JobRun::attempt, JobRun::outcome, JobRun::exitStatus, JobRun::owner)
        .startsWith(
            tuple(3, Outcome.FAILED, OptionalInt.empty(), "host-a"),
            tuple(2, Outcome.STOPPED, OptionalInt.of(0), "host-a"),
            tuple(1, Outcome.FAILED, OptionalInt.of(3), "host-a"));
  }

  @Test
  void theDashboardShowsLocksToThoseWithTheSecretAndEvictsOnlyIfAllowed() throws Exception {
    long token;
    try (Lease lease = java.lock("nightly").holdAtLeast(Duration.ofHours(1)).acquire()) {
      token = lease.token();
    }
    String state = "GET /ui/api/state?search=&order=name&offset=0";
    String evict = "POST /ui/api/evict?name=nightly&token=" + token;
    try (RawHttp browser = connect(gateway)) {
      assertThat(browser.call("GET /ui", "").expect(308).headers())
          .containsEntry("Location", "ui/");
      assertThat(browser.call("GET /ui/", "").expect(200).headers())
          .containsKey("Content-Security-Policy");
      browser.call(state, "").expect(401);
    }
    await().until(() -> http.call(state, "").expect(200).body().contains("nightly"));
    http.call(evict, "").expect(403);
    assertThat(java.holders("nightly")).hasSize(1);

    try (HttpGateway mighty = open(true);
        RawHttp operator = connect(mighty, BEARER)) {
      operator.call(evict, "").expect(200);
    }
    assertThat(java.holders("nightly")).isEmpty();
  }
}
