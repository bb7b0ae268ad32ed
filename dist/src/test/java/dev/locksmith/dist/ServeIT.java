package dev.locksmith.dist;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.testkit.EmbeddedServer;
import dev.locksmith.testkit.TestCertificates;
import dev.locksmith.testservers.Installed;
import dev.locksmith.testservers.RawHttp;
import dev.locksmith.testservers.RawHttp.HttpReply;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The gateway's promise, with a process that is killed, frozen and stopped. */
class ServeIT {
  private static final int CROWD = 10_000;

  @AutoClose static final EmbeddedServer SERVER = EmbeddedServer.start();
  @AutoClose final Sandbox box = new Sandbox();
  @AutoClose final Locks java = Locks.connect(SERVER.uri());

  /** Takes a lease, signals the gateway, and expects the lock to pass on, but not too soon. */
  private HttpReply keepsItsPromiseThrough(String signal, ServeProcess gateway) {
    String terms = "{'name':'%s','ttlMillis':3000,'waitMillis':60000}".formatted(signal);
    // What connecting takes would be slack in the promise.
    HttpReply warmUp = gateway.call("POST /v1/leases", terms).expect(201);
    gateway.call("DELETE /v1/leases/" + warmUp.field("id"), "");
    long sentAt = System.nanoTime();
    HttpReply lease = gateway.call("POST /v1/leases", terms).expect(201);
    CompletableFuture<Long> succeededAt =
        java.lock(signal).runAsync(next -> completedFuture(System.nanoTime()));

    gateway.process().signal(signal);
    box.awaitThat("the lock passes on", succeededAt::isDone);
    assertThat(TimeUnit.NANOSECONDS.toMillis(succeededAt.join() - sentAt))
        .isGreaterThanOrEqualTo(lease.number("validMillis"));
    return lease;
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void killed() {
    keepsItsPromiseThrough("KILL", ServeProcess.start(box, SERVER.uri()));
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void stopped() {
    ServeProcess gateway = ServeProcess.start(box, SERVER.uri());
    keepsItsPromiseThrough("TERM", gateway);
    assertThat(gateway.process().status()).isEqualTo(143);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void frozenAndThenWokenToClientsThatHaveGivenUp() {
    ServeProcess gateway = ServeProcess.start(box, SERVER.uri());
    RawHttp holding = gateway.connect();
    RawHttp running = gateway.connect();
    HttpReply lease = keepsItsPromiseThrough("STOP", gateway);
    holding.send("POST /v1/leases", "{'name':'ghost','holdAtLeastMillis':3600000}").close();
    running.send("POST /v1/runs", "{'name':'yearly','oncePer':'1y'}").close();

    gateway.process().signal("CONT");
    gateway.call("POST /v1/leases/" + lease.field("id") + "/renew", "").expect(410);
    box.awaitThat("nothing is stranded", () -> gateway.isIdle() && java.list("ghost").isEmpty());
    HttpReply run = gateway.call("POST /v1/runs", "{'name':'yearly','oncePer':'1y'}").expect(201);
    assertThat(run.number("attempt")).isOne();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aPrefixKeepsItsClientsFromOtherEnvironments() throws Exception {
    ServeProcess gateway = ServeProcess.start(box, SERVER.uri(), "--prefix", "staging");
    String terms = "{'name':'invoices','ttlMillis':60000}";
    try (Lease unprefixed = java.lock("invoices").acquire()) {
      gateway.call("POST /v1/leases", terms).expect(201);
      assertThat(java.lock("staging/invoices").tryAcquire()).isEmpty();
    }
  }

  @Test
  void tenThousandWaitersNeedNoThreadsAndLeaveNothingWhenTheyHangUp() throws Exception {
    ServeProcess gateway = ServeProcess.start(box, SERVER.uri());
    List<RawHttp> crowd = new ArrayList<>();
    try (Lease holder = java.lock("crowded").acquire()) {
      for (int i = 0; i < CROWD; i++) {
        String terms = "{'name':'crowded','waitMillis':600000,'ttlMillis':60000}";
        crowd.add(gateway.connect().send("POST /v1/leases", terms));
      }
      box.awaitThat("all wait", () -> queued() == CROWD);
      assertThat(new File("/proc/" + gateway.process().pid() + "/task").list())
          .hasSizeLessThan(100);
      crowd.subList(0, CROWD - 1).forEach(RawHttp::close);
      box.awaitThat("one waits", () -> queued() == 1);
      holder.close();
      crowd.get(CROWD - 1).read().expect(201);
    } finally {
      crowd.forEach(RawHttp::close);
    }
  }

  private int queued() {
    return java.holders("crowded").get(0).waiters().orElseThrow();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void itServesHttpsAndRefusesWhatIsUnsafe() {
    Installed.require("curl");
    TestCertificates pem = TestCertificates.in(box.dir);
    TestCertificates.Identity own = pem.server();
    ServeProcess gateway =
        ServeProcess.start(
            box, box.fileUri(), "--tls-cert=" + own.certificate(), "--tls-key=" + own.key());
    String curl = "curl -sSf --noproxy '*' --cacert \"$1\" -H \"$2\" -d '{\"name\":\"a\"}' \"$3\"";
    String url = gateway.url() + "/v1/leases";
    assertThat(url).startsWith("https://127.0.0.1:");
    assertThat(
            box.sh(curl, "" + pem.ca(), "Authorization: Bearer open-sesame", url).exitsQuietly(0))
        .contains("validMillis");

    String serve = "locksmithctl serve -b " + box.fileUri();
    box.sh(serve + " --port 0").fails(64, "--token-file");
    box.sh(serve + " --token-file secret --port " + gateway.url().getPort()).fails(69, "--port");
    box.sh(serve + " --token-file secret --port 0 -b memory:").fails(64, "file:");
    // Without its secret it would bind nothing, even if this guard were broken.
    box.sh(serve + " --token-file missing --bind 0.0.0.0").fails(64, "--allow-plaintext");
  }
}
