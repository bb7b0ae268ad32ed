package dev.locksmith.testservers;

import java.util.List;

/** A Redis master, its replica and three sentinels, which fail over after 2 s of silence. */
public final class SentinelEnsemble extends RedisEnsemble {
  /** The master's name among the sentinels. */
  public static final String MASTER = "main";

  /** Takes more arguments for the master and the replica. */
  public SentinelEnsemble(Routes routes, String... arguments) {
    super(routes, arguments);
  }

  @Override
  protected void launch() {
    List<StoreServer> pair = prepare("redis", 2);
    StoreServer master = pair.get(0);
    String masterAt = hostOf(master) + " " + portOf(master);
    launchRedis(master, announcement(master));
    launchRedis(pair.get(1), announcement(pair.get(1)) + "replicaof " + masterAt + "\n");
    // A sentinel looks for replicas when it starts, and then only every 10 s.
    await("the master has its replica", () -> hasReplica(master));
    for (StoreServer sentinel : prepare("sentinel", 3)) {
      sentinel
          .launch(
              "sentinel resolve-hostnames yes",
              "sentinel announce-hostnames yes",
              "sentinel monitor " + MASTER + " " + masterAt + " 2",
              "sentinel down-after-milliseconds " + MASTER + " 2000",
              "sentinel failover-timeout " + MASTER + " 4000")
          .awaitReady();
    }
  }

  private String announcement(StoreServer server) {
    return "replica-announce-ip %s\nreplica-announce-port %s\n"
        .formatted(hostOf(server), portOf(server));
  }

  /** Returns the three sentinels. */
  public List<StoreServer> sentinels() {
    return servers().subList(2, 5);
  }

  @Override
  public String uri() {
    return "redis://" + addressesOf(sentinels()) + "?sentinel=" + MASTER;
  }

  /** Has a sentinel promote the replica, while the master goes on unaware. */
  public void failOver() {
    await(
        "a sentinel begins a failover",
        () ->
            sentinels().stream()
                .anyMatch(each -> send(each, "SENTINEL FAILOVER " + MASTER).equals("OK")));
  }

  @Override
  protected boolean isHealthy() {
    int first = leads(servers().get(0)) ? 0 : 1;
    StoreServer master = servers().get(first);
    return hasReplica(master)
        && follows(servers().get(1 - first))
        && sentinels().stream().allMatch(sentinel -> isContent(sentinel, master));
  }

  private boolean isContent(StoreServer sentinel, StoreServer master) {
    String view = send(sentinel, "SENTINEL MASTER " + MASTER);
    return view.contains("\nport\n" + portOf(master) + "\n")
        && view.contains("\nflags\nmaster\n")
        && view.contains("\nnum-other-sentinels\n2\n");
  }
}
