package dev.locksmith.testservers;

import java.util.List;

/** A Redis Cluster of three masters with a replica each, which fails over after 2 s of silence. */
public final class RedisClusterEnsemble extends RedisEnsemble {
  private static final int SHARDS = 3;
  private static final int SLOTS = 16_384;

  /** Takes more arguments for each node. */
  public RedisClusterEnsemble(Routes routes, String... arguments) {
    super(routes, arguments);
  }

  @Override
  protected void launch() {
    List<StoreServer> nodes = prepare("redis", 2 * SHARDS);
    for (StoreServer node : nodes) {
      launchRedis(
          node,
          """
          cluster-enabled yes
          cluster-port %d
          cluster-node-timeout 2000
          cluster-replica-validity-factor 0
          cluster-announce-hostname %s
          cluster-announce-port %s
          cluster-preferred-endpoint-type hostname
          """
              .formatted(node.port() + 1, hostOf(node), portOf(node)));
    }
    for (int i = 0; i < SHARDS; i++) {
      send(nodes.get(i), "CLUSTER SET-CONFIG-EPOCH " + (i + 1));
      send(
          nodes.get(i),
          "CLUSTER ADDSLOTSRANGE %d %d"
              .formatted(SLOTS * i / SHARDS, SLOTS * (i + 1) / SHARDS - 1));
    }
    for (StoreServer node : nodes.subList(1, nodes.size())) {
      send(nodes.get(0), "CLUSTER MEET 127.0.0.1 %d %d".formatted(node.port(), node.port() + 1));
    }
    for (int i = 0; i < SHARDS; i++) {
      StoreServer replica = nodes.get(SHARDS + i);
      String order = "CLUSTER REPLICATE " + send(nodes.get(i), "CLUSTER MYID");
      await("a replica knows its master", () -> send(replica, order).equals("OK"));
    }
  }

  @Override
  public String uri() {
    return "redis-cluster://" + addressesOf(servers());
  }

  /** Has a replica take over from its master, as an operator would. */
  public void promote(StoreServer replica) {
    send(replica, "CLUSTER FAILOVER");
  }

  @Override
  protected boolean isHealthy() {
    return servers().stream().allMatch(node -> follows(node) || hasReplica(node))
        && servers().stream().allMatch(RedisClusterEnsemble::seesAllWell);
  }

  private static boolean seesAllWell(StoreServer node) {
    String view = send(node, "CLUSTER NODES");
    return !view.contains("fail")
        && view.lines().filter(line -> line.contains("slave")).count() == SHARDS
        && send(node, "CLUSTER INFO").contains("cluster_state:ok");
  }
}
