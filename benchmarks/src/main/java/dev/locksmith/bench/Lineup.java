package dev.locksmith.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.bench.load.BareJvm;
import dev.locksmith.bench.load.Driver;
import dev.locksmith.testservers.SentinelEnsemble;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** What each contender's JVM is told to drive. Asking starts the servers that it needs. */
final class Lineup {
  /** How long a thousand waiters may take before the rest of them are withdrawn. */
  private static final int SERVING_SECONDS = 20;

  /** The same for stores that are emulators, or are emulated on Arm, and could take minutes. */
  private static final int SLOW_SERVING_SECONDS = 3;

  private final Plan plan;
  private final Children children;
  private final Servers servers;

  Lineup(Plan plan, Children children, Servers servers) {
    this.plan = plan;
    this.children = children;
    this.servers = servers;
  }

  /** Returns a {@link Driver}, and what that takes. */
  List<?> arguments(Contender contender) throws IOException, InterruptedException {
    return switch (contender) {
      case LOCKSMITH, THREE_MEMBERS, WITH_RIGHTS -> on(servers.own(contender).uri());
      case ON_MEMORY -> on("memory:");
      case ON_FILES -> on("file://" + children.folder.resolve("locks"));
      case ON_H2 -> on("jdbc:h2:" + children.folder.resolve("h2"));
      case ON_SQLITE -> on("jdbc:sqlite:" + children.folder.resolve("sqlite.db"));
      case ON_REDIS -> on("redis://" + servers.store("redis").address());
      case ON_JEDIS -> List.of(Driver.ON_JEDIS, servers.store("redis").port());
      case ON_SENTINEL ->
          on("redis://" + servers.sentinels() + "?sentinel=" + SentinelEnsemble.MASTER);
      case ON_CLUSTER -> on("redis-cluster://" + servers.redisCluster());
      case ON_REDLOCK -> on("redlock://" + servers.redlockNodes());
      case ON_MEMCACHED -> on("memcached://" + servers.store("memcached", "-M").address());
      case ON_POSTGRES -> on(servers.postgres(true));
      case ON_POSTGRES_UNSYNCED -> on(servers.postgres(false));
      case ON_MYSQL -> on(servers.mariaDb());
      case ON_MONGO -> onSlow(servers.mongo());
      case ON_ZOOKEEPER -> on("zookeeper://" + servers.zooKeeper().address());
      case ON_ETCD -> on("etcd://" + servers.store("etcd").address());
      case ON_ETCD2 -> on("etcd2://" + servers.store("etcd").address());
      case ON_CONSUL -> onSlow("consul://" + servers.store("consul").address());
      case ON_KUBERNETES -> onSlow(CloudStandIns.kubernetes(servers));
      case ON_S3 -> onSlow(CloudStandIns.s3(servers));
      case ON_DYNAMODB -> onSlow(CloudStandIns.dynamoDb(servers));
      case ON_AZBLOB -> onSlow(CloudStandIns.azureBlob(servers));
      case REDISSON_ON_SENTINEL -> List.of(Driver.REDISSON_SENTINEL, servers.sentinels());
      case REDISSON_ON_CLUSTER -> List.of(Driver.REDISSON_CLUSTER, servers.redisCluster());
      case SHEDLOCK_ON_POSTGRES -> List.of(Driver.SHEDLOCK_JDBC, servers.postgres(true));
      case SHEDLOCK_ON_POSTGRES_UNSYNCED -> List.of(Driver.SHEDLOCK_JDBC, servers.postgres(false));
      case SHEDLOCK_TEMPLATE -> List.of(Driver.SHEDLOCK_TEMPLATE, servers.postgres(true));
      case SHEDLOCK_ON_MYSQL -> List.of(Driver.SHEDLOCK_JDBC, servers.mariaDb());
      case SHEDLOCK_ON_MONGO -> List.of(Driver.SHEDLOCK_MONGO, servers.mongo());
      case JDBC_REGISTRY -> List.of(Driver.JDBC_REGISTRY, servers.postgres(true));
      case REDIS_REGISTRY -> List.of(Driver.REDIS_REGISTRY, servers.store("redis").port());
      case CLASSIC_WIRE -> List.of(Driver.CLASSIC_WIRE, servers.own(contender).port());
      case GATEWAY -> gateway(servers.own(contender).uri());
      case ETCD_HTTP -> List.of(Driver.ETCD_HTTP, servers.store("etcd").port());
      case CHECKOUT_COMMAND -> wrapper(Path.of("").toAbsolutePath());
      case ARCHIVE_COMMAND -> wrapper(unpackedArchive());
      case RECORDED_COMMAND ->
          List.of(Driver.RECORDED_RUN, archivesCommand(), servers.own(Contender.LOCKSMITH).uri());
      case FEW_JOBS -> List.of(Driver.JOBS, archivesCommand(), servers.own(contender).uri(), 1_000);
      case MANY_JOBS ->
          List.of(Driver.JOBS, archivesCommand(), servers.own(contender).uri(), 10_000);
      case FEW_HELD -> List.of(Driver.HOLDING, servers.own(contender).uri(), Plan.FEW_HELD);
      case MANY_HELD -> List.of(Driver.HOLDING, servers.own(contender).uri(), plan.held);
      case SHORT_QUEUE -> List.of(Driver.QUEUEING, servers.own(contender).uri(), Plan.SHORT_QUEUE);
      case LONG_QUEUE -> List.of(Driver.QUEUEING, servers.own(contender).uri(), plan.waiters);
      case REDISSON -> List.of(Driver.REDISSON, servers.store("redis").port());
      case CURATOR -> List.of(Driver.CURATOR, servers.zooKeeper().port());
      case ETCD -> List.of(Driver.ETCD, servers.store("etcd").address());
      case THREE_ETCD ->
          Stream.concat(Stream.of(Driver.ETCD), servers.etcdCluster().stream()).toList();
      case ADVISORY -> List.of(Driver.ADVISORY, servers.postgres(false));
      case RAW_REDIS -> List.of(Driver.RAW_REDIS, servers.store("redis").port());
      case REDIS_WIRE -> List.of(Driver.REDIS_WIRE, servers.store("redis").port());
      case BARE_JVM ->
          List.of(
              Driver.COMMAND,
              Children.jdkTool("java"),
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "--class-path=benchmarks/target/classes",
              BareJvm.class.getName(),
              "true");
    };
  }

  private static List<?> on(String uri) {
    return List.of(Driver.LOCKSMITH, uri, SERVING_SECONDS);
  }

  private static List<?> onSlow(String uri) {
    return List.of(Driver.LOCKSMITH, uri, SLOW_SERVING_SECONDS);
  }

  private List<?> gateway(String backend) throws IOException {
    String secret = UUID.randomUUID().toString();
    Path file = Files.writeString(children.folder.resolve("gateway.secret"), secret);
    String program = "dist/target/locksmith/bin/locksmithctl";
    ProcessBuilder serve =
        new ProcessBuilder(program, "serve", "-b", backend, "--port=0", "--token-file=" + file);
    String listening =
        children
            .start(serve.redirectError(ProcessBuilder.Redirect.INHERIT))
            .inputReader(UTF_8)
            .readLine();
    if (listening == null) {
      throw new IOException("the gateway did not start");
    }
    return List.of(Driver.GATEWAY, listening.substring(listening.lastIndexOf(':') + 1), file);
  }

  private List<?> wrapper(Path home) throws IOException, InterruptedException {
    String uri = servers.own(Contender.LOCKSMITH).uri();
    return List.of(
        Driver.COMMAND, home.resolve("bin/locksmithctl"), "-b", uri, "run", "bench", "--", "true");
  }

  private Path archivesCommand() throws IOException, InterruptedException {
    return unpackedArchive().resolve("bin/locksmithctl");
  }

  private Path unpackedArchive() throws IOException, InterruptedException {
    Path home = Files.createTempDirectory(children.folder, "archive");
    try (DirectoryStream<Path> built =
        Files.newDirectoryStream(Path.of("dist/target"), "*.tar.gz")) {
      String archive = built.iterator().next().toString();
      children.output("tar", "-xzf", archive, "--strip-components=1", "-C", home.toString());
    }
    return home;
  }
}
