package dev.locksmith.spring.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.locksmith.Locks;
import dev.locksmith.redis.RedisLocks;
import dev.locksmith.spi.StoreUri;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.util.StringUtils;

/**
 * Serves {@code spring:redis}, by writing the URI of the servers that Spring Data uses. So the
 * locks get connections of their own, which no busy pool starves and no queue of commands delays.
 */
public final class SpringDataRedis {
  private final RedisFactorySettings factory;
  private final Map<String, String> options = new LinkedHashMap<>();

  private SpringDataRedis(RedisFactorySettings factory, StoreUri given) {
    this.factory = factory;
    if (factory.tls() != null) {
      options.put("ssl", "true");
      options.put("ssl_check_hostname", String.valueOf(factory.tls().checksHostName()));
    }
    given.optionNames().forEach(name -> options.put(name, given.option(name).orElseThrow()));
  }

  /** Takes a {@code RedisConnectionFactory}, a type that the caller must not load. */
  public static Locks.Builder builder(Object connection, StoreUri options) {
    options.allowOnly(List.of("namespace", "ssl_check_hostname"));
    RedisFactorySettings factory = RedisFactorySettings.of(connection);
    String uri = new SpringDataRedis(factory, options).uri();
    return factory.tls() == null ? Locks.builder(uri) : RedisLocks.builder(uri, factory.tls());
  }

  private String uri() {
    String servers = servers();
    return options.entrySet().stream()
        .map(option -> option.getKey() + "=" + escaped(option.getValue()))
        .collect(joining("&", servers + "?", ""));
  }

  /** Returns the URI up to its options, and adds to those. */
  private String servers() {
    if (factory.servers() instanceof RedisSentinelConfiguration sentinel) {
      logIn("", sentinel.getUsername(), sentinel.getPassword());
      logIn("sentinel_", sentinel.getSentinelUsername(), sentinel.getSentinelPassword());
      options.put(
          "sentinel",
          Objects.requireNonNull(Objects.requireNonNull(sentinel.getMaster()).getName()));
      options.put("sentinel_ssl", String.valueOf(factory.tls() != null));
      return "redis://" + addresses(sentinel.getSentinels()) + "/" + sentinel.getDatabase();
    }
    if (factory.servers() instanceof RedisClusterConfiguration cluster) {
      logIn("", cluster.getUsername(), cluster.getPassword());
      return "redis-cluster://" + addresses(cluster.getClusterNodes());
    }
    if (factory.servers() instanceof RedisStandaloneConfiguration server) {
      logIn("", server.getUsername(), server.getPassword());
      return "redis://"
          + address(server.getHostName(), server.getPort())
          + "/"
          + server.getDatabase();
    }
    throw new IllegalArgumentException(
        "spring:redis takes one server, Sentinel or Cluster, and neither a Unix socket nor a list"
            + " of replicas: set locksmith.backend to the master's URI");
  }

  /** As in Spring Data, a user without a password counts for nothing. */
  private void logIn(String optionPrefix, @Nullable String user, RedisPassword password) {
    if (password.isPresent()) {
      options.put(optionPrefix + "password", new String(password.get()));
      if (user != null && StringUtils.hasText(user)) {
        options.put(optionPrefix + "username", user);
      }
    }
  }

  private static String addresses(Collection<RedisNode> nodes) {
    return nodes.stream()
        .map(
            node ->
                address(
                    Objects.requireNonNull(node.getHost()), Objects.requireNonNull(node.getPort())))
        .collect(joining(","));
  }

  private static String address(String host, int port) {
    boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
    return (bareIpv6 ? "[" + host + "]" : host) + ":" + port;
  }

  private static String escaped(String value) {
    return URLEncoder.encode(value, UTF_8).replace("+", "%20");
  }
}
