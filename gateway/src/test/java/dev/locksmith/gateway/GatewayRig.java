package dev.locksmith.gateway;

import static org.awaitility.Awaitility.await;

import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.testservers.RawHttp;
import dev.locksmith.testservers.RawHttp.HttpReply;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A gateway in this JVM, and a Java client of the same store. The cli module tests its forms. */
final class GatewayRig implements AutoCloseable {
  static final String BEARER = "Authorization: Bearer open-sesame";

  private static final class PlainForms implements CommandForms, MountedSite {
    @Override
    public Schedule period(String text) {
      return Schedule.every(Duration.parse(text));
    }

    @Override
    public Schedule cron(String expression) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void writeLocks(List<LockInfo> locks, PrintWriter out) {
      locks.forEach(lock -> out.println(lock.owner()));
    }

    @Override
    public void writeJobs(List<JobInfo> jobs, PrintWriter out) {}

    @Override
    public void writeRuns(List<JobRun> runs, PrintWriter out) {}

    @Override
    public void writeJobMetrics(List<JobInfo> jobs, PrintWriter out) {}

    @Override
    public void writeUnreadJobMetrics(PrintWriter out) {}

    @Override
    public CompletableFuture<WebAnswer> answer(
        String method, String path, String query, boolean authorized) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  /** No other test has it, since all of one JVM share the memory backend's table. */
  final String name = UUID.randomUUID().toString();

  final List<String> log = new CopyOnWriteArrayList<>();
  final Path tokenFile;
  final HttpGateway gateway;
  final Locks java;
  final int port;
  private final List<RawHttp> connections = new CopyOnWriteArrayList<>();
  private final List<String> leases = new CopyOnWriteArrayList<>();

  GatewayRig() {
    this("memory:", GatewayLimits.ofThisProcess());
  }

  GatewayRig(String backend, GatewayLimits limits) {
    try {
      tokenFile = Files.writeString(Files.createTempFile("secret", ""), "open-sesame\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    PlainForms forms = new PlainForms();
    var settings = new GatewaySettings(backend, "", address, tokenFile, null, false);
    gateway = new HttpGateway(settings, forms, locks -> forms, log::add, limits);
    port = URI.create(gateway.url()).getPort();
    java = Locks.connect(backend);
  }

  RawHttp connect() {
    RawHttp connection = RawHttp.to(port, BEARER);
    connections.add(connection);
    return connection;
  }

  HttpReply call(String methodAndPath, String body, String... headers) {
    try (RawHttp connection = RawHttp.to(port, BEARER)) {
      return kept(connection.call(methodAndPath, body, headers));
    }
  }

  /** Notes a lease, so that closing the rig need not wait for it to lapse. */
  HttpReply kept(HttpReply reply) {
    if (reply.status() == 201) {
      leases.add(reply.field("id"));
    }
    return reply;
  }

  /** Returns a body with the rig's name, and then the given fields. */
  String body(String fields) {
    return "{'name':'" + name + "'" + (fields.isEmpty() ? "" : ",") + fields + "}";
  }

  HttpReply acquire(String fields, String... headers) {
    return call("POST /v1/leases", body(fields), headers);
  }

  HttpReply renew(HttpReply lease) {
    return call("POST /v1/leases/" + lease.field("id") + "/renew", "");
  }

  HttpReply release(HttpReply lease) {
    return call("DELETE /v1/leases/" + lease.field("id"), "");
  }

  long metric(String suffix) {
    String series = "locksmith_gateway_" + suffix + " ";
    return call("GET /metrics", "")
        .body()
        .lines()
        .filter(line -> line.startsWith(series))
        .mapToLong(line -> Long.parseLong(line.substring(series.length())))
        .findFirst()
        .orElseThrow();
  }

  /** Returns how many wait in the store itself. */
  int queued() {
    return java.holders(name).get(0).waiters().orElseThrow();
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(90)).until(condition);
  }

  @Override
  public void close() throws IOException {
    connections.forEach(RawHttp::close);
    try {
      leases.forEach(id -> call("DELETE /v1/leases/" + id, ""));
    } catch (UncheckedIOException stopped) {
      // The test has closed the gateway itself.
    }
    gateway.close();
    java.close();
    Files.delete(tokenFile);
  }
}
