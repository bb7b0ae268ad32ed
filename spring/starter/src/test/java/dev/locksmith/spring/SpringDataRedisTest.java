package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.spring.connection.SpringDataRedis;
import dev.locksmith.testkit.TestCertificates;
import dev.locksmith.testservers.StoreServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;
import redis.clients.jedis.Jedis;

/** The tests run side by side, since a new Redis grants nothing for its first 10 s. */
@Execution(ExecutionMode.CONCURRENT)
class SpringDataRedisTest extends ContextTest {
  private static final String PASSWORD = "p@ss/w+rd?&%=";
  private static final String IN_A_URI = "p%40ss%2Fw+rd%3F&%25=@";

  @AutoClose private static StoreServer redis;
  @AutoClose private static StoreServer sentinel;
  @AutoClose private static StoreServer cluster;
  private static TestCertificates pem;

  @BeforeAll
  static void startServers() {
    redis = StoreServer.prepare("redis");
    pem = TestCertificates.in(redis.dir().resolve("tls"));
    TestCertificates.Identity identity = pem.issue("redis", "localhost");
    redis
        .launch(
            "--requirepass",
            PASSWORD,
            "--tls-port",
            "" + (redis.port() + 1),
            "--tls-protocols",
            "TLSv1.3",
            "--tls-cert-file",
            identity.certificate().toString(),
            "--tls-key-file",
            identity.key().toString(),
            "--tls-ca-cert-file",
            pem.ca().toString())
        .awaitReady();
    try (Jedis admin = admin(redis)) {
      admin.aclSetUser("worker", "on", ">works", "~*", "&*", "+@all");
    }
    sentinel =
        StoreServer.start(
            "sentinel",
            "requirepass watching",
            "sentinel monitor main 127.0.0.1 " + redis.port() + " 1",
            "sentinel auth-pass main " + PASSWORD);
    cluster = StoreServer.prepare("redis");
    cluster
        .launch(
            "--requirepass",
            PASSWORD,
            "--cluster-enabled",
            "yes",
            "--cluster-announce-ip",
            "127.0.0.1",
            "--cluster-port",
            "" + (cluster.port() + 1))
        .awaitReady();
    try (Jedis admin = admin(cluster)) {
      admin.clusterAddSlotsRange(0, 16383);
      until(() -> admin.clusterInfo().contains("cluster_state:ok"));
    }
  }

  private static Jedis admin(StoreServer server) {
    Jedis admin = new Jedis("127.0.0.1", server.port(), 30_000);
    admin.auth(PASSWORD);
    return admin;
  }

  private static SpringApplicationBuilder application(String client, String... redisProperties) {
    SpringApplicationBuilder application =
        BootLine.application(
                SslAutoConfiguration.class,
                BootLine.moved(
                    "data.redis",
                    "RedisAutoConfiguration",
                    "data.redis",
                    "DataRedisAutoConfiguration"))
            .properties(
                "locksmith.backend=spring:redis",
                "spring.data.redis.client-type=" + client,
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port(),
                "spring.data.redis.password=" + PASSWORD);
    for (String property : redisProperties) {
      application.properties("spring.data.redis." + property);
    }
    return application;
  }

  private static String database(int number) {
    return "redis://:" + IN_A_URI + redis.address() + "/" + number;
  }

  private void assertLocksAt(String uri, SpringApplicationBuilder application) throws Exception {
    try (var context = application.run();
        Locks observer = Locks.connect(uri);
        Lease lease = context.getBean(Locks.class).lock(job).acquire()) {
      assertThat(observer.holders(job)).extracting(LockInfo::token).containsExactly(lease.token());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void oneServer(String client) throws Exception {
    assertLocksAt(database(3), application(client, "database=3"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void sentinel(String client) throws Exception {
    assertLocksAt(
        database(4),
        application(
            client,
            "database=4",
            "username=worker",
            "password=works",
            "port=" + cluster.port(),
            "sentinel.master=main",
            "sentinel.password=watching",
            "sentinel.nodes=" + sentinel.address()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void cluster(String client) throws Exception {
    assertLocksAt(
        "redis-cluster://:" + IN_A_URI + cluster.address(),
        application(client, "cluster.nodes=" + cluster.address()));
  }

  @SideBySide
  void aServiceConnectionWinsOverThePropertiesAndOptionsApply() throws Exception {
    Class<?> details =
        BootLine.moved(
            "data.redis", "RedisConnectionDetails", "data.redis", "DataRedisConnectionDetails");
    Object server =
        BootLine.answering(
            ClassUtils.forName(details.getName() + "$Standalone", null),
            Map.of("getHost", "127.0.0.1", "getPort", redis.port(), "getDatabase", 5));
    assertLocksAt(
        database(5) + "?namespace=shop",
        application("lettuce", "password=wrong")
            .properties("locksmith.backend=spring:redis?namespace=shop")
            .initializers(
                BootLine.serviceConnection(
                    details, Map.of("getStandalone", server, "getPassword", PASSWORD))));
  }

  @SideBySide
  void aWrongPasswordFailsTheStartAndIsNotShown() {
    assertThatThrownBy(application("lettuce", "password=hunter2")::run)
        .hasMessageContaining("WRONGPASS")
        .hasMessageNotContaining("hunter2");
  }

  @SideBySide
  void aListOfReplicasIsRefusedAndNotTakenForLocalhost() {
    var factory =
        new LettuceConnectionFactory(
            new RedisStaticMasterReplicaConfiguration("127.0.0.1", redis.port()));
    assertThatThrownBy(() -> SpringDataRedis.builder(factory, StoreUri.parse("spring:redis")))
        .hasMessageContaining("list of replicas");
  }

  /** The server wants a client's certificate, and its own names localhost alone. */
  private static SpringApplicationBuilder overTls(String client, String host) {
    return application(client, "host=" + host, "port=" + (redis.port() + 1), "ssl.bundle=own")
        .properties(
            "spring.ssl.bundle.pem.own.truststore.certificate=" + pem.ca().toUri(),
            "spring.ssl.bundle.pem.own.keystore.certificate=" + pem.client().certificate().toUri(),
            "spring.ssl.bundle.pem.own.keystore.private-key=" + pem.client().key().toUri());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void anSslBundleGivesTrustKeysAndProtocols(String client) throws Exception {
    assertLocksAt(database(0), overTls(client, "localhost"));
    assertThatThrownBy(overTls(client, "127.0.0.1")::run)
        .hasMessageContaining("subject alternative");
    assertThatThrownBy(
            overTls(client, "localhost")
                    .properties("spring.ssl.bundle.pem.own.options.enabled-protocols=TLSv1.2")
                ::run)
        .hasMessageContaining("protocol_version");
  }
}
