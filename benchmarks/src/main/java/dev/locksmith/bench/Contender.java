package dev.locksmith.bench;

/** A client and the server that it uses. Each runs in a JVM of its own. */
enum Contender {
  LOCKSMITH("Locksmith"),
  THREE_MEMBERS("Locksmith, three members"),
  WITH_RIGHTS("Locksmith, with an access file"),
  ON_REDIS("Locksmith on Redis"),
  ON_JEDIS("Locksmith on a Jedis client"),
  ON_SENTINEL("Locksmith on Sentinel"),
  ON_CLUSTER("Locksmith on Redis Cluster"),
  ON_REDLOCK("Locksmith on Redlock"),
  ON_POSTGRES("Locksmith on PostgreSQL"),
  ON_POSTGRES_UNSYNCED("Locksmith on PostgreSQL"),
  ON_MYSQL("Locksmith on MariaDB"),
  ON_MONGO("Locksmith on MongoDB"),
  ON_MEMORY("Locksmith on memory"),
  ON_FILES("Locksmith on files"),
  ON_H2("Locksmith on H2"),
  ON_SQLITE("Locksmith on SQLite"),
  ON_MEMCACHED("Locksmith on memcached"),
  ON_ZOOKEEPER("Locksmith on ZooKeeper"),
  ON_ETCD("Locksmith on etcd"),
  ON_ETCD2("Locksmith on etcd v2"),
  ON_CONSUL("Locksmith on Consul"),
  ON_KUBERNETES("Locksmith on Kubernetes"),
  ON_S3("Locksmith on SeaweedFS"),
  ON_DYNAMODB("Locksmith on dynalite"),
  ON_AZBLOB("Locksmith on Azurite"),
  CLASSIC_WIRE("Locksmith, classic protocol"),
  GATEWAY("Locksmith, HTTP gateway"),
  CHECKOUT_COMMAND("Locksmith from the checkout"),
  ARCHIVE_COMMAND("Locksmith from the archive"),
  RECORDED_COMMAND("Locksmith, --once-per"),
  FEW_JOBS("Locksmith, 1,000 jobs"),
  MANY_JOBS("Locksmith, 10,000 jobs"),
  FEW_HELD("Locksmith, few held"),
  MANY_HELD("Locksmith, many held"),
  SHORT_QUEUE("Locksmith, short queue"),
  LONG_QUEUE("Locksmith, long queue"),
  REDISSON("Redisson"),
  REDISSON_ON_SENTINEL("Redisson"),
  REDISSON_ON_CLUSTER("Redisson"),
  SHEDLOCK_ON_POSTGRES("ShedLock, JDBC"),
  SHEDLOCK_ON_POSTGRES_UNSYNCED("ShedLock, JDBC"),
  SHEDLOCK_TEMPLATE("ShedLock, JdbcTemplate"),
  SHEDLOCK_ON_MYSQL("ShedLock, JDBC"),
  SHEDLOCK_ON_MONGO("ShedLock"),
  JDBC_REGISTRY("JdbcLockRegistry"),
  REDIS_REGISTRY("RedisLockRegistry"),
  CURATOR("Curator"),
  ETCD("etcd"),
  THREE_ETCD("etcd, three members"),
  ETCD_HTTP("etcd, HTTP lock API"),
  ADVISORY("Advisory locks"),
  RAW_REDIS("Raw Redis"),
  REDIS_WIRE("Redis SET NX PX + DEL"),
  BARE_JVM("Bare JVM");

  final String label;

  Contender(String label) {
    this.label = label;
  }

  boolean isOurs() {
    return label.startsWith("Locksmith");
  }
}
