package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.Finding;
import dev.locksmith.spi.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** The one server that has a certain key, and what its set-up means for locks. */
final class Master {
  private static final String STOP_EVICTING = "set maxmemory-policy to noeviction";

  private final Link link;
  private final byte[] key;
  private final String label;

  Master(Link link, byte[] key) {
    this(link, key, link.toString());
  }

  private Master(Link link, byte[] key, String label) {
    this.link = link;
    this.key = key;
    this.label = label;
  }

  /** Returns every server that can have a lock. */
  static List<Master> all(Link link, Keys keys) throws StoreException {
    byte[][] samples = keys.counters();
    Master first = new Master(link, samples[0]);
    if (!link.isCluster()) {
      return List.of(first);
    }
    Map<String, Master> byAddress = new LinkedHashMap<>();
    for (Object entry : (List<?>) first.send(Protocol.Command.CLUSTER, bytes("SLOTS"))) {
      List<?> range = (List<?>) entry;
      List<?> server = (List<?>) range.get(2);
      String label = "Redis at " + text(server.get(0)) + ":" + server.get(1);
      for (byte[] sample : samples) {
        int slot = JedisClusterCRC16.getSlot(sample);
        if (slot >= (Long) range.get(0) && slot <= (Long) range.get(1)) {
          byAddress.putIfAbsent(label, new Master(link, sample, label));
        }
      }
    }
    return List.copyOf(byAddress.values());
  }

  Object send(ProtocolCommand command, byte[]... arguments) throws StoreException {
    try {
      return link.send(key, command, arguments);
    } catch (JedisException e) {
      throw Errors.describe(label, e);
    }
  }

  /** Refuses a server that is unfit for locks. Returns its process's id, where it tells that. */
  Optional<String> admit(boolean evictable) throws StoreException {
    Map<String, String> info = info();
    String mode = info.getOrDefault("redis_mode", info.getOrDefault("server_mode", ""));
    if (mode.equals("sentinel")) {
      throw StoreException.refusal(
          label + " is a sentinel: add sentinel=NAME to the URI, with its master's name", null);
    }
    if (mode.equals("cluster") && !link.isCluster()) {
      throw StoreException.refusal(label + " belongs to a Cluster: use redis-cluster://", null);
    }
    if ("slave".equals(info.get("role"))) {
      throw StoreException.outage(label + " is a replica, and locks need its master", null);
    }
    if (evicts(info) && !evictable) {
      throw StoreException.evicting(evictionSetting(info), STOP_EVICTING);
    }
    return Optional.ofNullable(info.get("run_id"));
  }

  /** A server that does not tell is taken not to. */
  boolean syncsEveryWrite() throws StoreException {
    return syncsEveryWrite(appendSettings());
  }

  private static boolean syncsEveryWrite(Map<String, String> settings) {
    return "yes".equals(settings.get("appendonly"))
        && "always".equals(settings.get("appendfsync"))
        && !"yes".equals(settings.get("no-appendfsync-on-rewrite"));
  }

  List<Finding> inspect() throws StoreException {
    Map<String, String> info = info();
    Map<String, String> settings = appendSettings();
    List<Finding> findings = new ArrayList<>();
    if (info.isEmpty()) {
      findings.add(
          Finding.caution(
              label
                  + " does not let this user run INFO, so eviction of keys and a restart from an"
                  + " old snapshot go unnoticed",
              "give the user +info"));
    }
    if (evicts(info)) {
      findings.add(
          Finding.unsafe(evictionSetting(info) + ", so it can drop a held lock", STOP_EVICTING));
    }
    if (!syncsEveryWrite(settings)) {
      boolean unknown = settings.isEmpty() && !"0".equals(info.get("aof_enabled"));
      findings.add(
          Finding.caution(
              label
                  + (unknown ? " hides whether it syncs" : " does not sync")
                  + " every write to disk, so a crash can lose timed holds, and it grants nothing"
                  + " for 10 s or more after a restart",
              "set appendonly yes, appendfsync always and no-appendfsync-on-rewrite no"
                  + (settings.isEmpty() ? ", and give the user +config|get" : "")));
    }
    if (!info.getOrDefault("connected_slaves", "0").equals("0")) {
      findings.add(
          Finding.caution(
              label
                  + " has replicas, which lag behind it, so a failover can give a held lock to"
                  + " a second holder",
              "check the fencing token where the work is written, or use redlock:// on servers"
                  + " without replicas"));
    }
    return findings;
  }

  private static boolean evicts(Map<String, String> info) {
    return !info.getOrDefault("maxmemory_policy", "noeviction").equals("noeviction")
        && !"0".equals(info.get("maxmemory"));
  }

  private String evictionSetting(Map<String, String> info) {
    return label + " evicts keys (maxmemory-policy " + info.get("maxmemory_policy") + ")";
  }

  private Map<String, String> info() throws StoreException {
    Map<String, String> info = new HashMap<>();
    for (String line : text(ifAllowed(Protocol.Command.INFO).orElse("")).lines().toList()) {
      int colon = line.indexOf(':');
      if (colon > 0) {
        info.put(line.substring(0, colon), line.substring(colon + 1));
      }
    }
    return info;
  }

  private Map<String, String> appendSettings() throws StoreException {
    List<?> reply =
        (List<?>)
            ifAllowed(Protocol.Command.CONFIG, bytes("GET"), bytes("*append*")).orElse(List.of());
    Map<String, String> settings = new HashMap<>();
    for (int i = 0; i < reply.size(); i++) {
      // An application's client may speak RESP3, which has pairs where RESP2 has a flat list.
      if (reply.get(i) instanceof Map.Entry<?, ?> pair) {
        settings.put(text(pair.getKey()), text(pair.getValue()));
      } else if (i % 2 == 1) {
        settings.put(text(reply.get(i - 1)), text(reply.get(i)));
      }
    }
    return settings;
  }

  /** Access rules and hosted services may take these commands away. */
  private Optional<Object> ifAllowed(ProtocolCommand command, byte[]... arguments)
      throws StoreException {
    try {
      return Optional.of(link.send(key, command, arguments));
    } catch (JedisException e) {
      if (Errors.isDenied(e, command)) {
        return Optional.empty();
      }
      throw Errors.describe(label, e);
    }
  }

  private static String text(Object reply) {
    return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(reply);
  }
}
