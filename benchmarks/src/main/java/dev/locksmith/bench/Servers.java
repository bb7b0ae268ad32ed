package dev.locksmith.bench;

import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.RedisClusterEnsemble;
import dev.locksmith.testservers.Routes;
import dev.locksmith.testservers.SentinelEnsemble;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The servers of one batch, each started when it is first needed. */
final class Servers implements AutoCloseable {
  private final Map<String, StoreServer> stores = new HashMap<>();
  private final Map<Contender, OwnServer> own = new EnumMap<>(Contender.class);
  private final List<StoreServer> prepared = new ArrayList<>();
  private final Map<String, Ensemble> ensembles = new HashMap<>();
  private final Children children;

  Servers(Children children) {
    this.children = children;
  }

  /** Returns the server of our own that is kept for this contender. */
  OwnServer own(Contender user) throws IOException, InterruptedException {
    OwnServer server = own.get(user);
    if (server == null) {
      server =
          new OwnServer(
              children, user == Contender.THREE_MEMBERS ? 3 : 1, user == Contender.WITH_RIGHTS);
      own.put(user, server);
    }
    return server;
  }

  /** Returns the one server of this kind and these arguments, which contenders share. */
  StoreServer store(String kind, String... arguments) {
    return stores.computeIfAbsent(
        kind + List.of(arguments), unused -> prepare(kind).launch(arguments).awaitReady());
  }

  /** Returns a server for the caller to launch. */
  StoreServer prepare(String kind) {
    StoreServer server = StoreServer.prepare(kind);
    prepared.add(server);
    return server;
  }

  /** Returns the addresses of three sentinels, which watch a master with one replica. */
  String sentinels() {
    Ensemble all =
        ensembles.computeIfAbsent(
            "sentinel", unused -> new SentinelEnsemble(Routes.DIRECT).start());
    return addresses(((SentinelEnsemble) all).sentinels());
  }

  /** Returns the addresses of three masters and their replicas. */
  String redisCluster() {
    Ensemble all =
        ensembles.computeIfAbsent(
            "cluster", unused -> new RedisClusterEnsemble(Routes.DIRECT).start());
    return addresses(all.servers());
  }

  String redlockNodes() {
    return addresses(
        Stream.generate(() -> prepare("redis").launch().awaitReady()).limit(3).toList());
  }

  private static String addresses(List<StoreServer> members) {
    return members.stream().map(StoreServer::address).collect(Collectors.joining(","));
  }

  /** Returns a JDBC URL. The tests' servers do not sync, and PostgreSQL by default does. */
  String postgres(boolean fsync) {
    StoreServer server = store("postgres", "-c", "fsync=" + fsync);
    return "jdbc:postgresql://" + server.address() + "/postgres?user=postgres";
  }

  /** Returns a JDBC URL. The log gets back its default size, which the tests lower. */
  String mariaDb() {
    StoreServer server = store("mariadb", "--innodb-log-file-size=96M");
    return "jdbc:mariadb://" + server.address() + "/mysql?user=root";
  }

  /** Returns a URI that asks for the durability that our backend always has. */
  String mongo() {
    return "mongodb://" + store("mongo").address() + "/bench?w=majority&journal=true";
  }

  /** Undoes the savings that the tests make on ZooKeeper's JVM and settings. */
  StoreServer zooKeeper() {
    return store(
        "zookeeper", "-XX:TieredStopAtLevel=4", "-Xmx1000m", "tickTime=2000", "preAllocSize=65536");
  }

  List<String> etcdCluster() {
    List<StoreServer> members = Stream.generate(() -> prepare("etcd")).limit(3).toList();
    String cluster =
        members.stream()
            .map(each -> "m" + each.port() + "=http://127.0.0.1:" + (each.port() + 1))
            .collect(Collectors.joining(","));
    for (StoreServer member : members) {
      member.launch("--name=m" + member.port(), "--initial-cluster=" + cluster);
    }
    return members.stream().map(member -> member.awaitReady().address()).toList();
  }

  @Override
  public void close() {
    ensembles.values().forEach(Ensemble::close);
    prepared.forEach(StoreServer::close);
    own.values().forEach(OwnServer::close);
  }
}
