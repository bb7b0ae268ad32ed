package dev.locksmith.torture.rig;

import java.util.Locale;

/** The stores that can be tortured. {@link Subjects} sets them up. */
public enum TorturedStore {
  LOCKSMITH,
  FILES,
  SQLITE,
  H2,
  REDIS,
  REDIS_UNSYNCED,
  SENTINEL,
  REDIS_CLUSTER,
  REDLOCK,
  REDLOCK_UNSYNCED,
  MEMCACHED,
  POSTGRESQL,
  MARIADB,
  MONGODB,
  ZOOKEEPER,
  ETCD,
  ETCD2,
  CONSUL,
  DYNAMODB,
  S3,
  AZBLOB,
  KUBERNETES;

  /** Returns its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
