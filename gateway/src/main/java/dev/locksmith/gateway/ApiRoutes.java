package dev.locksmith.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.gateway.HttpProblem.Kind;
import dev.locksmith.support.Text;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks each request's secret, and takes it to whatever answers it. openapi.json lists them. */
record ApiRoutes(
    GatewayLoop loop,
    PortSecrets secrets,
    GatewayMetrics metrics,
    CommandForms forms,
    WaitingCalls waiting,
    ServedLeases leases,
    StoreReadings readings,
    MountedSite site) {

  private static final String SITE = "/ui/";
  private static final Pattern WITH_ID = Pattern.compile("(/v1/(?:leases|runs)/)([^/]+)(.*)");
  private static final WebAnswer DOCUMENT = WebAnswer.of(200, WebAnswer.JSON, readDocument());

  /** An orchestrator's probes cannot keep a secret, and these tell nothing of any lock. */
  private static final Set<String> PROBES = Set.of("/healthz", "/readyz");

  static final Map<String, Set<String>> METHODS =
      Map.ofEntries(
          Map.entry("/v1/leases", Set.of("POST")),
          Map.entry("/v1/leases/{id}", Set.of("DELETE")),
          Map.entry("/v1/leases/{id}/renew", Set.of("POST")),
          Map.entry("/v1/locks", Set.of("GET")),
          Map.entry("/v1/jobs", Set.of("GET")),
          Map.entry("/v1/runs", Set.of("GET", "POST")),
          Map.entry("/v1/runs/{id}/outcome", Set.of("PUT")),
          Map.entry("/healthz", Set.of("GET")),
          Map.entry("/readyz", Set.of("GET")),
          Map.entry("/metrics", Set.of("GET")),
          Map.entry("/openapi.json", Set.of("GET")));

  void serve(WebCall call) {
    if (call.flaw != null) {
      throw call.flaw;
    }
    // A semicolon is part of a name, not a separator.
    QueryStringDecoder uri = new QueryStringDecoder(call.head.uri(), UTF_8, true, 16, true);
    String path = uri.rawPath();
    String method = call.head.method().name().equals("HEAD") ? "GET" : call.head.method().name();
    boolean authorized = secrets.admits(call.head.headers().get(HttpHeaderNames.AUTHORIZATION));
    if (path.startsWith(SITE)) {
      later(call, site.answer(method, path.substring(SITE.length()), uri.rawQuery(), authorized));
    } else if (path.equals("/ui") || path.equals("/")) {
      call.answer(new WebAnswer(308, Map.of("Location", "ui/"), ""));
    } else if (authorized || PROBES.contains(path)) {
      serveApi(call, method, uri);
    } else {
      throw Kind.UNAUTHORIZED.because(
          "send the header Authorization: Bearer SECRET, with the secret in the gateway's --token-file");
    }
  }

  private void serveApi(WebCall call, String method, QueryStringDecoder uri) {
    Matcher withId = WITH_ID.matcher(uri.rawPath());
    boolean hasId = withId.matches();
    String id = hasId ? withId.group(2) : "";
    String path = hasId ? withId.group(1) + "{id}" + withId.group(3) : uri.rawPath();
    Set<String> methods = METHODS.get(path);
    if (methods == null) {
      throw Kind.NOT_FOUND.because("/openapi.json lists the paths");
    }
    if (!methods.contains(method)) {
      String allowed = String.join(", ", new TreeSet<>(methods));
      call.answer(Kind.WRONG_METHOD.because("use " + allowed).answer().with("Allow", allowed));
      return;
    }
    switch (method + " " + path) {
      case "POST /v1/leases" -> waiting.begin(call, new LeaseWish(call));
      case "POST /v1/leases/{id}/renew" -> leases.renew(call, id);
      case "DELETE /v1/leases/{id}" -> leases.release(call, id, null);
      case "POST /v1/runs" -> waiting.begin(call, new RunWish(call, forms, loop.log()));
      case "PUT /v1/runs/{id}/outcome" -> leases.release(call, id, new RunEnding(call));
      case "GET /v1/locks" ->
          later(call, readings.locks(soleParameter(uri, "prefix"), leases::withTrueOwner));
      case "GET /v1/jobs" -> later(call, readings.jobs());
      case "GET /v1/runs" ->
          later(call, readings.runs(Text.checked("name", soleParameter(uri, "name"))));
      case "GET /healthz" -> call.answer(StoreReadings.OK);
      case "GET /readyz" -> {
        leases.requireServing();
        later(call, readings.readiness());
      }
      case "GET /metrics" -> later(call, readings.metrics(metrics.text()));
      case "GET /openapi.json" -> call.answer(DOCUMENT);
      default -> throw new IllegalStateException("no route for " + path);
    }
  }

  private void later(WebCall call, CompletableFuture<WebAnswer> answer) {
    loop.<WebAnswer>follow(answer, call::answer, call::fail);
  }

  /** Returns it, or an empty text. Any other is refused, lest a misspelt filter list everything. */
  private static String soleParameter(QueryStringDecoder uri, String name) {
    List<String> values = uri.parameters().getOrDefault(name, List.of(""));
    if (values.size() > 1 || !Set.of(name).containsAll(uri.parameters().keySet())) {
      throw Kind.BAD_REQUEST.because("the only parameter is " + name + ", given once");
    }
    return values.get(0);
  }

  private static String readDocument() {
    try (InputStream in = ApiRoutes.class.getResourceAsStream("openapi.json")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
