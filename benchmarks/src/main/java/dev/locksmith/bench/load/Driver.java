package dev.locksmith.bench.load;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The kinds of contender. */
public enum Driver {
  /** Takes a URI, and the most seconds for serving {@link Shape#WAITERS}. */
  LOCKSMITH,
  /** Takes a URI, and how many other locks to hold meanwhile. */
  HOLDING,
  /** Takes a URI, and how many waiters to keep in the queue. */
  QUEUEING,
  /** Takes a command line; a cycle is one run of it. */
  COMMAND,
  /** Takes a port on loopback, and the file with its secret. */
  GATEWAY,
  /** Takes the path of locksmithctl and a URI; a cycle is the first run of a new daily job. */
  RECORDED_RUN,
  /** Takes the same, and how many jobs to record first; a cycle is one listing of them. */
  JOBS,
  /** Takes the address of each member. */
  ETCD,
  // These take addresses with commas between.
  REDISSON_SENTINEL,
  REDISSON_CLUSTER,
  // These take their driver's URL.
  ADVISORY,
  SHEDLOCK_JDBC,
  SHEDLOCK_TEMPLATE,
  SHEDLOCK_MONGO,
  JDBC_REGISTRY,
  // The rest take one port on loopback.
  ON_JEDIS,
  REDIS_REGISTRY,
  ETCD_HTTP,
  REDISSON,
  CURATOR,
  RAW_REDIS,
  CLASSIC_WIRE,
  REDIS_WIRE;

  /** The length of each name that {@link #HOLDING} holds. */
  public static final int HELD_NAME_BYTES = 16;

  Load load(List<String> arguments) {
    String first = arguments.get(0);
    String last = arguments.get(arguments.size() - 1);
    return switch (this) {
      case LOCKSMITH -> {
        Load cycles = new BlockingLoad(() -> OwnClients.plain(first));
        Load waiters = new WaitersLoad(first, Duration.ofSeconds(Long.parseLong(last)));
        yield (shape, time) -> (shape == Shape.WAITERS ? waiters : cycles).run(shape, time);
      }
      case ON_JEDIS -> new BlockingLoad(() -> OwnClients.onJedis(first));
      case HOLDING -> new BlockingLoad(() -> OwnClients.holding(first, Integer.parseInt(last)));
      case QUEUEING -> new BlockingLoad(() -> OwnClients.queueing(first, Integer.parseInt(last)));
      case COMMAND -> new BlockingLoad(() -> OwnClients.command(arguments));
      case RECORDED_RUN -> new BlockingLoad(() -> OwnClients.recordedRun(first, last));
      case JOBS ->
          new BlockingLoad(
              () -> OwnClients.jobListing(first, arguments.get(1), Integer.parseInt(last)));
      case ETCD -> new BlockingLoad(() -> PeerClients.etcd(arguments));
      case GATEWAY -> new BlockingLoad(() -> HttpLockClients.gateway(first, Path.of(last)));
      case ETCD_HTTP -> new BlockingLoad(() -> HttpLockClients.etcd(first));
      case REDISSON -> new BlockingLoad(() -> PeerClients.redisson(first));
      case REDISSON_SENTINEL -> new BlockingLoad(() -> PeerClients.redissonOnSentinel(first));
      case REDISSON_CLUSTER -> new BlockingLoad(() -> PeerClients.redissonOnCluster(first));
      case SHEDLOCK_JDBC -> new BlockingLoad(() -> ShedLockClients.jdbc(first));
      case SHEDLOCK_TEMPLATE -> new BlockingLoad(() -> ShedLockClients.jdbcTemplate(first));
      case SHEDLOCK_MONGO -> new BlockingLoad(() -> ShedLockClients.mongo(first));
      case JDBC_REGISTRY -> new BlockingLoad(() -> RegistryClients.postgres(first));
      case REDIS_REGISTRY -> new BlockingLoad(() -> RegistryClients.redis(first));
      case CURATOR -> new BlockingLoad(() -> PeerClients.curator(first));
      case ADVISORY -> new BlockingLoad(() -> PeerClients.advisory(first));
      case RAW_REDIS -> new BlockingLoad(() -> PeerClients.rawRedis(first));
      case CLASSIC_WIRE -> new WireLoad(first, Exchange::classicAcquire, Exchange::classicRelease);
      case REDIS_WIRE -> new WireLoad(first, Exchange::redisSet, Exchange::redisDelete);
    };
  }
}
