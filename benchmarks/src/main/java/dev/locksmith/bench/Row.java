package dev.locksmith.bench;

import static dev.locksmith.bench.Contender.ADVISORY;
import static dev.locksmith.bench.Contender.ARCHIVE_COMMAND;
import static dev.locksmith.bench.Contender.BARE_JVM;
import static dev.locksmith.bench.Contender.CHECKOUT_COMMAND;
import static dev.locksmith.bench.Contender.CLASSIC_WIRE;
import static dev.locksmith.bench.Contender.CURATOR;
import static dev.locksmith.bench.Contender.ETCD;
import static dev.locksmith.bench.Contender.ETCD_HTTP;
import static dev.locksmith.bench.Contender.FEW_HELD;
import static dev.locksmith.bench.Contender.FEW_JOBS;
import static dev.locksmith.bench.Contender.JDBC_REGISTRY;
import static dev.locksmith.bench.Contender.LOCKSMITH;
import static dev.locksmith.bench.Contender.LONG_QUEUE;
import static dev.locksmith.bench.Contender.MANY_HELD;
import static dev.locksmith.bench.Contender.MANY_JOBS;
import static dev.locksmith.bench.Contender.ON_CLUSTER;
import static dev.locksmith.bench.Contender.ON_JEDIS;
import static dev.locksmith.bench.Contender.ON_MONGO;
import static dev.locksmith.bench.Contender.ON_MYSQL;
import static dev.locksmith.bench.Contender.ON_POSTGRES;
import static dev.locksmith.bench.Contender.ON_POSTGRES_UNSYNCED;
import static dev.locksmith.bench.Contender.ON_REDIS;
import static dev.locksmith.bench.Contender.ON_SENTINEL;
import static dev.locksmith.bench.Contender.RAW_REDIS;
import static dev.locksmith.bench.Contender.RECORDED_COMMAND;
import static dev.locksmith.bench.Contender.REDISSON;
import static dev.locksmith.bench.Contender.REDISSON_ON_CLUSTER;
import static dev.locksmith.bench.Contender.REDISSON_ON_SENTINEL;
import static dev.locksmith.bench.Contender.REDIS_REGISTRY;
import static dev.locksmith.bench.Contender.REDIS_WIRE;
import static dev.locksmith.bench.Contender.SHEDLOCK_ON_MONGO;
import static dev.locksmith.bench.Contender.SHEDLOCK_ON_MYSQL;
import static dev.locksmith.bench.Contender.SHEDLOCK_ON_POSTGRES;
import static dev.locksmith.bench.Contender.SHEDLOCK_ON_POSTGRES_UNSYNCED;
import static dev.locksmith.bench.Contender.SHEDLOCK_TEMPLATE;
import static dev.locksmith.bench.Contender.SHORT_QUEUE;
import static dev.locksmith.bench.Contender.THREE_ETCD;
import static dev.locksmith.bench.Contender.WITH_RIGHTS;
import static dev.locksmith.bench.Goal.cost;
import static dev.locksmith.bench.Goal.rate;
import static dev.locksmith.bench.Goal.report;

import dev.locksmith.bench.load.Shape;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A line of the table of targets. */
enum Row {
  ONE_THREAD("One thread"),
  MANY_THREADS("32 threads, a name each"),
  ONE_NAME("Eight clients on one name"),
  THREE_MEMBERS("Three members"),
  RIGHTS("Rights by name"),
  REDIS_BACKEND("Our Redis backend"),
  BORROWED("Redis, on the application's client"),
  SENTINEL("Redis under Sentinel"),
  CLUSTER("Redis Cluster"),
  POSTGRES("PostgreSQL"),
  POSTGRES_UNSYNCED("PostgreSQL, `fsync` off"),
  MYSQL("MySQL backend"),
  MONGO("MongoDB"),
  CROWD_ON_REDIS("32 threads on one name"),
  CROWD_ON_POSTGRES("32 threads on one name"),
  SERVER_ALONE("The server alone"),
  GATEWAY("Over HTTP"),
  COMMAND("A whole locksmithctl run"),
  RECORDED("A recorded locksmithctl run"),
  JOBS("Listing many jobs"),
  HELD("Many held locks"),
  WAITERS("Many waiters on one name"),
  SERVING_SERVER(Contender.LOCKSMITH),
  SERVING_REDIS(Contender.ON_REDIS),
  SERVING_POSTGRES(Contender.ON_POSTGRES),
  SERVING_MYSQL(Contender.ON_MYSQL),
  SERVING_MONGO(Contender.ON_MONGO),
  SERVING_MEMORY(Contender.ON_MEMORY),
  SERVING_FILES(Contender.ON_FILES),
  SERVING_H2(Contender.ON_H2),
  SERVING_SQLITE(Contender.ON_SQLITE),
  SERVING_REDLOCK(Contender.ON_REDLOCK),
  SERVING_MEMCACHED(Contender.ON_MEMCACHED),
  SERVING_ZOOKEEPER(Contender.ON_ZOOKEEPER),
  SERVING_ETCD(Contender.ON_ETCD),
  SERVING_ETCD2(Contender.ON_ETCD2),
  SERVING_CONSUL(Contender.ON_CONSUL),
  SERVING_KUBERNETES(Contender.ON_KUBERNETES),
  SERVING_S3(Contender.ON_S3),
  SERVING_DYNAMODB(Contender.ON_DYNAMODB),
  SERVING_AZBLOB(Contender.ON_AZBLOB);

  static final int HEAP_BYTES_PER_LOCK = 250;

  /** A cost that does not grow still differs by this much from round to round. */
  private static final double NOISE = 1.2;

  final String title;

  /** For a row that serves waiters, the backend on which it does. */
  private final @Nullable Contender serving;

  Row(String title) {
    this.title = title;
    serving = null;
  }

  Row(Contender serving) {
    title = "Serving 1,000 waiters";
    this.serving = serving;
  }

  boolean isCharted() {
    return serving == null;
  }

  List<Goal> goals() {
    Shape one = Shape.ONE_THREAD;
    Shape many = Shape.MANY_THREADS;
    return switch (this) {
      case ONE_THREAD ->
          List.of(
              rate(one, LOCKSMITH, 2.5, REDISSON),
              rate(one, LOCKSMITH, 1, ADVISORY),
              report(one, LOCKSMITH, CURATOR),
              report(one, LOCKSMITH, ETCD),
              report(one, LOCKSMITH, RAW_REDIS));
      case MANY_THREADS ->
          List.of(
              rate(many, LOCKSMITH, 8, REDISSON),
              rate(many, LOCKSMITH, 3, ADVISORY),
              report(many, LOCKSMITH, CURATOR),
              report(many, LOCKSMITH, ETCD),
              report(many, LOCKSMITH, RAW_REDIS));
      case ONE_NAME ->
          List.of(
              rate(Shape.ONE_NAME, LOCKSMITH, 12, REDISSON),
              report(Shape.ONE_NAME, LOCKSMITH, ADVISORY),
              report(Shape.ONE_NAME, LOCKSMITH, CURATOR),
              report(Shape.ONE_NAME, LOCKSMITH, ETCD));
      case THREE_MEMBERS ->
          List.of(
              rate(one, Contender.THREE_MEMBERS, 0.8, LOCKSMITH),
              report(one, Contender.THREE_MEMBERS, THREE_ETCD),
              rate(many, Contender.THREE_MEMBERS, 0.8, LOCKSMITH),
              rate(many, Contender.THREE_MEMBERS, 10, REDISSON),
              report(many, Contender.THREE_MEMBERS, THREE_ETCD));
      case RIGHTS ->
          List.of(
              cost(one, WITH_RIGHTS, 1.05, LOCKSMITH), cost(many, WITH_RIGHTS, 1.05, LOCKSMITH));
      case REDIS_BACKEND -> againstRedisson(ON_REDIS, REDISSON);
      case BORROWED -> againstRedisson(ON_JEDIS, REDISSON);
      case SENTINEL -> againstRedisson(ON_SENTINEL, REDISSON_ON_SENTINEL);
      case CLUSTER -> againstRedisson(ON_CLUSTER, REDISSON_ON_CLUSTER);
      case POSTGRES ->
          Stream.concat(
                  againstShedLock(ON_POSTGRES, SHEDLOCK_ON_POSTGRES).stream(),
                  Stream.of(one, many).map(each -> report(each, ON_POSTGRES, SHEDLOCK_TEMPLATE)))
              .toList();
      case POSTGRES_UNSYNCED ->
          againstShedLock(ON_POSTGRES_UNSYNCED, SHEDLOCK_ON_POSTGRES_UNSYNCED);
      case MYSQL -> againstShedLock(ON_MYSQL, SHEDLOCK_ON_MYSQL);
      case MONGO -> againstShedLock(ON_MONGO, SHEDLOCK_ON_MONGO);
      case CROWD_ON_REDIS -> List.of(rate(Shape.CROWD, ON_REDIS, 1, REDIS_REGISTRY));
      case CROWD_ON_POSTGRES -> List.of(rate(Shape.CROWD, ON_POSTGRES, 1, JDBC_REGISTRY));
      case SERVER_ALONE -> List.of(rate(Shape.MANY_CONNECTIONS, CLASSIC_WIRE, 1.1, REDIS_WIRE));
      case GATEWAY ->
          List.of(
              rate(one, Contender.GATEWAY, 3, ETCD_HTTP),
              rate(many, Contender.GATEWAY, 3, ETCD_HTTP));
      case COMMAND ->
          List.of(
              cost(one, CHECKOUT_COMMAND, 3.5, BARE_JVM),
              cost(one, ARCHIVE_COMMAND, 3.5, BARE_JVM));
      case RECORDED -> List.of(cost(one, RECORDED_COMMAND, 3.5, BARE_JVM));
      case JOBS -> List.of(cost(one, MANY_JOBS, 10, FEW_JOBS));
      case HELD -> List.of(cost(many, MANY_HELD, 1.5, FEW_HELD));
      case WAITERS -> List.of(cost(one, LONG_QUEUE, NOISE, SHORT_QUEUE));
      default -> List.of(Goal.serving(Objects.requireNonNull(serving), 2));
    };
  }

  private static List<Goal> againstRedisson(Contender ours, Contender peer) {
    return List.of(
        rate(Shape.ONE_THREAD, ours, 1.5, peer), rate(Shape.MANY_THREADS, ours, 1.5, peer));
  }

  private static List<Goal> againstShedLock(Contender ours, Contender peer) {
    return List.of(
        rate(Shape.ONE_THREAD, ours, 1, peer), rate(Shape.MANY_THREADS, ours, 1.5, peer));
  }

  /** Rows with the same batch share trials. The rest run apart, so that they disturb no other. */
  Row batch() {
    return switch (this) {
      case MANY_THREADS, ONE_NAME, THREE_MEMBERS, RIGHTS, REDIS_BACKEND -> ONE_THREAD;
      case BORROWED, CROWD_ON_REDIS, SERVING_SERVER, SERVING_REDIS -> ONE_THREAD;
      case CROWD_ON_POSTGRES, SERVING_POSTGRES -> POSTGRES;
      case SERVING_MYSQL -> MYSQL;
      case SERVING_MONGO -> MONGO;
      case RECORDED -> COMMAND;
      // The others warm up while Redlock and memcached grant nothing yet.
      case SERVING_FILES, SERVING_H2, SERVING_SQLITE, SERVING_REDLOCK, SERVING_MEMCACHED ->
          SERVING_MEMORY;
      default -> this;
    };
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
