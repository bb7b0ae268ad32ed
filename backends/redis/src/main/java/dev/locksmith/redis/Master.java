package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;

import dev.locksmith.spi.StoreException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisException;

/** The one server that has a certain key, and its settings as far as it shows them. */
final class Master {
  static final String STOP_EVICTING = "set maxmemory-policy to noeviction";

  /** The script lists what the steps' own scripts can see, which may be less than a client can. */
  private static final byte[] INFO_IN_SCRIPT =
      bytes(
          """
          local seen = ''
          for _, section in ipairs({'server', 'replication'}) do
            local text = redis.pcall('INFO', section)
            if type(text) == 'string' then seen = seen .. text end
          end
          return seen""");

  private final RedisLink link;
  private final byte[] key;
  private final String label;

  Master(RedisLink link, byte[] key) {
    this(link, key, link.toString());
  }

  private Master(RedisLink link, byte[] key, String label) {
    this.link = link;
    this.key = key;
    this.label = label;
  }

  /** Returns every server that can have a lock, in the order of their addresses. */
  static List<Master> all(RedisLink link, Keys keys) throws StoreException {
    byte[][] samples = keys.counters();
    Master first = new Master(link, samples[0]);
    if (!link.isCluster()) {
      return List.of(first);
    }
    SlotMap slots = first.slots();
    Map<String, Master> byLabel = new TreeMap<>();
    for (byte[] sample : samples) {
      slots
          .masterOf(sample)
          .map(address -> "Redis at " + address)
          .ifPresent(label -> byLabel.putIfAbsent(label, new Master(link, sample, label)));
    }
    return byLabel.isEmpty() ? List.of(first) : List.copyOf(byLabel.values());
  }

  SlotMap slots() throws StoreException {
    return new SlotMap(send(Protocol.Command.CLUSTER, bytes("SLOTS")), "");
  }

  Object send(ProtocolCommand command, byte[]... arguments) throws StoreException {
    try {
      return link.send(key, command, arguments);
    } catch (JedisException e) {
      throw RedisFailures.describe(label, e);
    }
  }

  /** See {@link RedisLink#sendAll}. */
  List<Object> sendAll(List<CommandArguments> commands) throws StoreException {
    try {
      return link.sendAll(key, commands);
    } catch (JedisException e) {
      throw RedisFailures.describe(label, e);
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
      link.startAfresh();
      throw StoreException.outage(label + " is a replica, and locks need its master", null);
    }
    if (!info.containsKey("master_replid")) {
      link.expectNoSignOfFailover();
    }
    Optional<String> policy = evictionPolicy(info).filter(Master::evicts);
    if (policy.isPresent() && !evictable) {
      throw StoreException.evicting(evictionSetting(policy.get()), STOP_EVICTING);
    }
    return Optional.ofNullable(info.get("run_id"));
  }

  /** Returns the policy in force, which is none without a limit, or nothing if it is hidden. */
  Optional<String> evictionPolicy(Map<String, String> info) throws StoreException {
    Map<String, String> memory = new HashMap<>(info);
    if (!info.containsKey("maxmemory_policy")) {
      config("maxmemory*").forEach((name, value) -> memory.put(name.replace('-', '_'), value));
    }
    return Optional.ofNullable(memory.get("maxmemory_policy"))
        .map(policy -> "0".equals(memory.get("maxmemory")) ? "noeviction" : policy);
  }

  static boolean evicts(String policy) {
    return !policy.equals("noeviction");
  }

  String evictionSetting(String policy) {
    return label + " evicts keys (maxmemory-policy " + policy + ")";
  }

  /** Returns false for a server that hides these settings. */
  boolean syncsEveryWrite() throws StoreException {
    return syncsEveryWrite(config("*append*"));
  }

  static boolean syncsEveryWrite(Map<String, String> settings) {
    return "yes".equals(settings.get("appendonly"))
        && "always".equals(settings.get("appendfsync"))
        && "no".equals(settings.get("no-appendfsync-on-rewrite"));
  }

  Map<String, String> info() throws StoreException {
    return Replies.fields(ifAllowed(Protocol.Command.INFO).orElse(""));
  }

  Map<String, String> infoInScripts() throws StoreException {
    return Replies.fields(
        ifAllowed(Protocol.Command.EVAL, INFO_IN_SCRIPT, bytes("1"), key).orElse(""));
  }

  Map<String, String> config(String pattern) throws StoreException {
    return Replies.table(
        ifAllowed(Protocol.Command.CONFIG, bytes("GET"), bytes(pattern)).orElse(List.of()));
  }

  boolean allowsWait() throws StoreException {
    return ifAllowed(Protocol.Command.WAIT, bytes("0"), bytes("1")).isPresent();
  }

  /** Returns nothing if access rules or a hosted service have taken the command away. */
  private Optional<Object> ifAllowed(ProtocolCommand command, byte[]... arguments)
      throws StoreException {
    try {
      return Optional.of(link.send(key, command, arguments));
    } catch (JedisException e) {
      if (RedisFailures.isDenied(e, command)) {
        return Optional.empty();
      }
      throw RedisFailures.describe(label, e);
    }
  }

  @Override
  public String toString() {
    return label;
  }
}
