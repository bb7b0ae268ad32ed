package dev.locksmith.bench;

import dev.locksmith.bench.load.Driver;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/**
 * Several Redis servers, laid out as Redis's manual advises and without persistence. Each method
 * starts them when it is first called, and returns the addresses for clients, with commas between.
 */
final class RedisLayouts {
  private static final int QUORUM = 2;

  private final Servers servers;
  private final Children children;
  private String sentinels = "";
  private String cluster = "";

  RedisLayouts(Servers servers, Children children) {
    this.servers = servers;
    this.children = children;
  }

  /** Three sentinels watch a master with one replica. */
  String sentinels() {
    if (sentinels.isEmpty()) {
      StoreServer master = node().awaitReady();
      node("--replicaof", "127.0.0.1", "" + master.port()).awaitReady();
      awaitReplica(master);
      String monitor =
          "sentinel monitor %s 127.0.0.1 %d %d"
              .formatted(Driver.SENTINELS_MASTER, master.port(), QUORUM);
      List<StoreServer> three =
          Stream.generate(() -> servers.prepare("sentinel").launch(monitor).awaitReady())
              .limit(3)
              .toList();
      for (StoreServer sentinel : three) {
        awaitTrue(sentinel, jedis -> jedis.info("sentinel").contains("slaves=1,sentinels=3"));
      }
      sentinels = addresses(three);
    }
    return sentinels;
  }

  /** Three masters have a replica each. */
  String cluster() throws IOException, InterruptedException {
    if (cluster.isEmpty()) {
      List<StoreServer> nodes = Stream.generate(this::clusterNode).limit(6).toList();
      List<String> create = new ArrayList<>(List.of("redis-cli", "--cluster", "create"));
      nodes.forEach(node -> create.add(node.address()));
      create.addAll(List.of("--cluster-replicas", "1", "--cluster-yes"));
      children.output(create.toArray(String[]::new));
      for (StoreServer node : nodes) {
        if (ask(node, jedis -> jedis.info("replication").contains("role:master"))) {
          awaitReplica(node);
        }
        awaitTrue(node, jedis -> jedis.clusterInfo().contains("cluster_state:ok"));
      }
      cluster = addresses(nodes);
    }
    return cluster;
  }

  /** Three servers that know nothing of each other. */
  String independent() {
    return addresses(Stream.generate(() -> node().awaitReady()).limit(3).toList());
  }

  private StoreServer clusterNode() {
    StoreServer node = servers.prepare("redis");
    return launch(node, "--cluster-enabled", "yes", "--cluster-port", "" + (node.port() + 1))
        .awaitReady();
  }

  private StoreServer node(String... arguments) {
    return launch(servers.prepare("redis"), arguments);
  }

  private static StoreServer launch(StoreServer node, String... arguments) {
    return node.launch(
        Stream.concat(Stream.of("--repl-diskless-sync-delay", "0"), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private static void awaitReplica(StoreServer master) {
    awaitTrue(master, jedis -> jedis.info("replication").contains("state=online"));
  }

  private static void awaitTrue(StoreServer server, Function<Jedis, Boolean> question) {
    Servers.patiently().until(() -> ask(server, question));
  }

  private static boolean ask(StoreServer server, Function<Jedis, Boolean> question) {
    try (Jedis jedis = new Jedis("127.0.0.1", server.port())) {
      return question.apply(jedis);
    }
  }

  private static String addresses(List<StoreServer> members) {
    return members.stream().map(StoreServer::address).collect(Collectors.joining(","));
  }
}
