package dev.locksmith.torture.rig;

import static dev.locksmith.torture.rig.ServerFault.FREEZE;
import static dev.locksmith.torture.rig.ServerFault.KILL;
import static dev.locksmith.torture.rig.ServerFault.cutFromClients;
import static dev.locksmith.torture.rig.ServerFault.cutFromPeers;
import static dev.locksmith.torture.rig.ServerFault.passing;
import static dev.locksmith.torture.rig.ServerFault.repaired;
import static dev.locksmith.torture.rig.ServerFault.restartBy;

import dev.locksmith.testservers.ConsulEnsemble;
import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.EtcdEnsemble;
import dev.locksmith.testservers.PostgresEnsemble;
import dev.locksmith.testservers.RedisClusterEnsemble;
import dev.locksmith.testservers.SentinelEnsemble;
import dev.locksmith.testservers.ZooKeeperEnsemble;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Sets up each {@link TorturedStore} as its page in the docs says is safe. */
final class Subjects {
  private static final String[] SYNCED = {"--appendonly", "yes", "--appendfsync", "always"};

  private final Links links;
  private final Path folder;

  Subjects(Links links, Path folder) {
    this.links = links;
    this.folder = folder;
  }

  Subject of(TorturedStore store) {
    return switch (store) {
      case LOCKSMITH -> locksmith();
      case FILES -> local("a folder", "file://" + folder.resolve("locks"));
      case SQLITE -> local("a file", "jdbc:sqlite:" + folder.resolve("locks.db"));
      case REDIS -> alone("redis", "redis://%s", SYNCED);
      case REDIS_UNSYNCED -> alone("redis", "redis://%s").forgettingOnRestart();
      case SENTINEL -> sentinel();
      case REDIS_CLUSTER -> cluster();
      case REDLOCK -> redlock(SYNCED);
      case REDLOCK_UNSYNCED -> redlock().forgettingOnRestart();
      case MEMCACHED ->
          alone("memcached", "memcached://%s", "-M").forgettingOnRestart().withCoarseClock();
      case POSTGRESQL -> postgres();
      case MARIADB -> alone("mariadb", "mysql://root@%s/mysql?sslMode=DISABLED");
      case H2 -> alone("h2", "jdbc:h2:tcp://%s/locks;USER=sa;WRITE_DELAY=0", jarOf("h2"));
      case MONGODB -> mongo();
      case ZOOKEEPER -> quorum(new ZooKeeperEnsemble(links)).restartingLeases();
      case ETCD -> quorum(new EtcdEnsemble(links, "etcd")).restartingLeases();
      case ETCD2 -> quorum(new EtcdEnsemble(links, "etcd2"));
      case CONSUL ->
          crashing("three servers", new ConsulEnsemble(links))
              .paced(8, 2_000)
              .restartingLeases()
              .expiringAtTwiceTheTime();
      case DYNAMODB -> emulated("dynalite", CloudEmulators.dynalite(links)).facing(KILL);
      case S3 -> emulated("SeaweedFS", CloudEmulators.seaweed(links));
      case AZBLOB -> emulated("Azurite", CloudEmulators.azurite(links));
      case KUBERNETES -> kubernetes();
    };
  }

  private Subject locksmith() {
    LocksmithEnsemble members = new LocksmithEnsemble(links);
    Subject subject =
        new Subject("three members", members)
            .facing(KILL, KILL, FREEZE, cutFromClients(links))
            .facing(members.ownFaults())
            .twoAtOnce()
            .restartingLeases();
    subject.clientsPerProcess = 2;
    return subject;
  }

  private Subject local(String description, String uri) {
    return new Subject(description, LoneServers.of(links, "none", 0, uri));
  }

  private Subject alone(String kind, String uriForm, String... arguments) {
    return crashing("one server", LoneServers.of(links, kind, 1, uriForm, arguments));
  }

  private Subject redlock(String... arguments) {
    return crashing("three servers", LoneServers.of(links, "redis", 3, "redlock://%s", arguments))
        .twoAtOnce()
        .withoutRecords();
  }

  private Subject quorum(Ensemble members) {
    return crashing("three members", members).facing(cutFromPeers(links)).twoAtOnce();
  }

  private Subject crashing(String description, Ensemble ensemble) {
    return new Subject(description, ensemble)
        .facing(KILL, FREEZE, restartBy("TERM"), cutFromClients(links));
  }

  /** An emulator's restart would say nothing of the service. */
  private Subject emulated(String description, Ensemble ensemble) {
    return new Subject(description, ensemble)
        .facing(FREEZE, cutFromClients(links))
        .paced(8, 1_500)
        .withCoarseClock();
  }

  private Subject sentinel() {
    SentinelEnsemble redis = new SentinelEnsemble(links, SYNCED);
    return crashing("a master, a replica and three sentinels", redis)
        .facing(
            cutFromPeers(links),
            passing("fail-over", master -> redis.failOver()).onlyOn(redis::leads));
  }

  private Subject cluster() {
    RedisClusterEnsemble redis = new RedisClusterEnsemble(links, SYNCED);
    return crashing("three masters with a replica each", redis)
        .facing(
            cutFromPeers(links),
            passing("fail-over", redis::promote).onlyOn(node -> !redis.leads(node)));
  }

  private Subject postgres() {
    PostgresEnsemble postgres = new PostgresEnsemble(links);
    ServerFault failOver =
        repaired(
            "fail-over",
            primary -> {
              // So that the standby lacks what the primary has written last.
              links.cut(Links.PEERS, primary.address());
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
              postgres.failOver();
              return postgres::cloneStandby;
            });
    return new Subject("a primary and a synchronous standby", postgres)
        .losingReleasesInACrash()
        .facing(KILL, FREEZE, restartBy("INT"), cutFromClients(links))
        .facing(cutFromPeers(links).onlyOn(postgres::leads), failOver.onlyOn(postgres::leads));
  }

  private Subject mongo() {
    MongoEnsemble mongo = new MongoEnsemble(links);
    return new Subject("a replica set of three", mongo)
        .facing(KILL, FREEZE, cutFromClients(links), cutFromPeers(links))
        .facing(passing("fail-over", mongo::promote).onlyOn(member -> !mongo.leads(member)))
        .paced(8, 2_000);
  }

  private Subject kubernetes() {
    KubernetesEnsemble cluster = new KubernetesEnsemble(links);
    return new Subject("an API server on one etcd", cluster)
        .facing(FREEZE, cutFromClients(links).onlyOn(cluster::leads))
        .facing(KILL.onlyOn(server -> !cluster.leads(server)))
        .paced(8, 2_000)
        .withCoarseClock();
  }

  private static String jarOf(String artifact) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> entry.contains("/" + artifact + "-"))
        .findFirst()
        .orElseThrow();
  }
}
