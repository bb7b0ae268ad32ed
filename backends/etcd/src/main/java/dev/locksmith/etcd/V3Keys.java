package dev.locksmith.etcd;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.locksmith.Finding;
import dev.locksmith.http.HttpApi;
import dev.locksmith.http.Json;
import dev.locksmith.http.LeasedKeys;
import dev.locksmith.http.Reply;
import dev.locksmith.spi.BlockingStore.Watch;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** etcd's v3 keys and leases. The gateway leaves out every field that is zero or false. */
final class V3Keys implements LeasedKeys {
  private final HttpApi http;
  private final Gateway gateway;
  private final Duration ttl;

  private V3Keys(HttpApi http, Gateway gateway, Duration ttl) {
    this.http = http;
    this.gateway = gateway;
    this.ttl = ttl;
  }

  /** Takes a trial lease, since etcd silently raises a ttl that an election could outlast. */
  static V3Keys open(HttpApi http, Gateway gateway, Duration wanted) throws StoreException {
    Duration granted = Duration.ofSeconds(grant(gateway, wanted).path("TTL").asLong());
    return new V3Keys(http, gateway, granted);
  }

  @Override
  public Duration ttl() {
    return ttl;
  }

  @Override
  public Duration longestHold() {
    return Store.LONGEST_HOLD;
  }

  @Override
  public boolean queues() {
    return true;
  }

  @Override
  public boolean tellsTime() {
    return true;
  }

  @Override
  public boolean forgets() {
    return false;
  }

  @Override
  public Snapshot read(String... prefixes) throws StoreException {
    ObjectNode transaction = Json.object();
    ArrayNode ranges = transaction.putArray("success");
    for (String prefix : prefixes) {
      ranges.addObject().set("request_range", range(prefix));
    }
    Reply reply = gateway.call("kv/txn", transaction);
    JsonNode answer = reply.json();
    NavigableMap<String, Entry> entries = new TreeMap<>();
    for (JsonNode response : answer.required("responses")) {
      for (JsonNode kv : response.required("response_range").path("kvs")) {
        String key = Json.fromBase64(kv.path("key"));
        entries.put(
            key,
            new Entry(
                key,
                Json.fromBase64(kv.path("value")),
                kv.path("create_revision").asLong(),
                kv.path("mod_revision").asLong(),
                kv.path("lease").asText("")));
      }
    }
    return new Snapshot(entries, revision(answer), reply.dateMillis());
  }

  @Override
  public long commit(List<Change> changes) throws StoreException {
    ObjectNode transaction = Json.object();
    ArrayNode conditions = transaction.putArray("compare");
    ArrayNode writes = transaction.putArray("success");
    for (Change change : changes) {
      if (change instanceof Expect expect) {
        conditions.add(
            key(expect.key())
                .put("target", "MOD")
                .put("result", "EQUAL")
                .put("mod_revision", expect.modified()));
      } else if (change instanceof Put put) {
        ObjectNode write = key(put.key()).put("value", Json.toBase64(put.value()));
        writes
            .addObject()
            .set("request_put", write.put("lease", put.lease().isEmpty() ? "0" : put.lease()));
      } else if (change instanceof Delete delete) {
        writes.addObject().set("request_delete_range", key(delete.key()));
      }
    }
    Reply reply = gateway.call("kv/txn", transaction);
    if (Gateway.isMissingLease(reply)) {
      return 0;
    }
    JsonNode answer = reply.json();
    return answer.path("succeeded").asBoolean() ? revision(answer) : 0;
  }

  @Override
  public String startLease() throws StoreException {
    return startTimer(ttl);
  }

  @Override
  public String startTimer(Duration time) throws StoreException {
    return grant(gateway, time).required("ID").asText();
  }

  @Override
  public boolean keepAlive(String lease) throws StoreException {
    Reply reply = gateway.call("lease/keepalive", Json.object().put("ID", lease));
    JsonNode result = reply.json().path("result");
    if (result.isMissingNode()) {
      // A stream reports its error under a status of 200.
      throw StoreException.outage(reply.describe(), null);
    }
    return result.path("TTL").asLong() > 0;
  }

  @Override
  public void end(String lease) throws StoreException {
    Reply reply = gateway.call("kv/lease/revoke", Json.object().put("ID", lease));
    if (reply.status() != 200 && !Gateway.isMissingLease(reply)) {
      throw reply.failure();
    }
  }

  @Override
  public Watch watch(String prefix, Runnable changed) throws StoreException {
    ObjectNode deletions = range(prefix);
    deletions.putArray("filters").add("NOPUT");
    JsonNode body = Json.object().set("create_request", deletions);
    // The stream opens with "created", which wakes a waiter for whatever came before it.
    return http.watch(
        () -> {
          http.stream(gateway.request("watch", body), changed);
          return false;
        },
        changed);
  }

  @Override
  public List<Finding> inspect() throws StoreException {
    Reply status = gateway.call("maintenance/status", Json.object());
    return status.status() == 403 ? List.of(EtcdFindings.UNSEEN) : EtcdFindings.of(status.json());
  }

  @Override
  public void close() {
    http.close();
  }

  static long wholeSeconds(Duration time) {
    return time.plusNanos(999_999_999).toSeconds();
  }

  private static JsonNode grant(Gateway gateway, Duration time) throws StoreException {
    return gateway.call("lease/grant", Json.object().put("TTL", wholeSeconds(time))).json();
  }

  private static long revision(JsonNode answer) {
    return answer.required("header").required("revision").asLong();
  }

  private static ObjectNode key(String key) {
    return Json.object().put("key", Json.toBase64(key));
  }

  /** The prefix ends in a slash, and 0 is the next character. */
  private static ObjectNode range(String prefix) {
    return key(prefix).put("range_end", Json.toBase64(prefix.replaceFirst("/$", "0")));
  }
}
