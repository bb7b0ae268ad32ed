package dev.locksmith.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.locksmith.testservers.SentinelEnsemble;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Lock;
import io.etcd.jetcd.support.Observers;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The peers, each with its default settings and its usual calls. They last as long as the JVM. */
final class PeerClients {
  private static final int ETCD_TTL_SECONDS = 60;

  private PeerClients() {}

  static Client redisson(String port) {
    Config config = new Config();
    config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
    return fencedLocks(config);
  }

  /** By default Redisson waits for the replicas there, as we do. */
  static Client redissonOnSentinel(String sentinels) {
    Config config = new Config();
    config
        .useSentinelServers()
        .setMasterName(SentinelEnsemble.MASTER)
        .addSentinelAddress(redisUris(sentinels));
    return fencedLocks(config);
  }

  static Client redissonOnCluster(String nodes) {
    Config config = new Config();
    config.useClusterServers().addNodeAddress(redisUris(nodes));
    return fencedLocks(config);
  }

  private static String[] redisUris(String addresses) {
    return Stream.of(addresses.split(",")).map(each -> "redis://" + each).toArray(String[]::new);
  }

  private static Client fencedLocks(Config config) {
    RedissonClient redisson = Redisson.create(config);
    return name -> {
      RFencedLock lock = redisson.getFencedLock(name);
      return () -> {
        lock.lockAndGetToken();
        return lock::unlock;
      };
    };
  }

  /** Returns a pool of HikariCP's default size, which Spring Boot keeps too. */
  static DataSource hikari(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    return pool;
  }

  static Client curator(String port) {
    CuratorFramework curator =
        CuratorFrameworkFactory.newClient(
            "127.0.0.1:" + port, new ExponentialBackoffRetry(1000, 3));
    curator.start();
    return name -> {
      InterProcessMutex mutex = new InterProcessMutex(curator, "/" + name);
      return () -> {
        mutex.acquire();
        return mutex::release;
      };
    };
  }

  /** One lease serves all of a client's locks, as in etcd's own recipe. */
  static Client etcd(List<String> members) throws Exception {
    String[] endpoints = members.stream().map(each -> "http://" + each).toArray(String[]::new);
    var etcd = io.etcd.jetcd.Client.builder().endpoints(endpoints).build();
    long lease = etcd.getLeaseClient().grant(ETCD_TTL_SECONDS).get().getID();
    etcd.getLeaseClient().keepAlive(lease, Observers.observer(renewed -> {}));
    Lock locks = etcd.getLockClient();
    return name -> {
      ByteSequence bytes = ByteSequence.from(name, UTF_8);
      return () -> {
        ByteSequence key = locks.lock(bytes, lease).get().getKey();
        return () -> locks.unlock(key).get();
      };
    };
  }

  /** An advisory lock belongs to a connection, so each thread has its own. */
  static Client advisory(String url) {
    return name -> {
      Connection connection = DriverManager.getConnection(url);
      PreparedStatement lock = connection.prepareStatement("SELECT pg_advisory_lock(?)");
      PreparedStatement unlock = connection.prepareStatement("SELECT pg_advisory_unlock(?)");
      lock.setLong(1, name.hashCode());
      unlock.setLong(1, name.hashCode());
      return () -> {
        lock.executeQuery().close();
        return () -> unlock.executeQuery().close();
      };
    };
  }

  /** Two bare round trips on a socket for each thread: no waiting, renewal, owner or token. */
  static Client rawRedis(String port) {
    return name -> {
      Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
      socket.setTcpNoDelay(true);
      Exchange set = Exchange.redisSet(name);
      Exchange delete = Exchange.redisDelete(name);
      return () -> {
        set.perform(socket);
        return () -> delete.perform(socket);
      };
    };
  }
}
