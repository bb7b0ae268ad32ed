package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.tls.PemTls;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLParameters;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;

/** Turns a URI into the store that it names. */
final class RedisUri {
  private static final int PORT = 6379;
  private static final int SENTINEL_PORT = 26379;
  private static final List<String> TLS_FILES =
      List.of("ssl_ca_certs", "ssl_certfile", "ssl_keyfile");
  private static final List<String> SENTINEL_OPTIONS =
      List.of("sentinel_fallback", "sentinel_username", "sentinel_password", "sentinel_ssl");

  /** These tune tooz, and bear on neither security nor the lock's identity. */
  private static final List<String> WITHOUT_EFFECT =
      List.of(
          "timeout",
          "lock_timeout",
          "membership_timeout",
          "encoding",
          "socket_timeout",
          "socket_connect_timeout",
          "socket_keepalive",
          "retry_on_timeout",
          "health_check_interval");

  private final StoreUri uri;
  private final StoreSettings settings;
  private final boolean tls;
  private final boolean evictable;

  private RedisUri(StoreUri uri, StoreSettings settings) {
    this.uri = uri;
    this.settings = settings;
    evictable = uri.evictable();
    boolean secureScheme = uri.scheme().equals("rediss");
    tls = uri.flag("ssl", secureScheme);
    require(tls || !secureScheme, "rediss: means TLS, so it cannot have ssl=false");
    for (String option : TLS_FILES) {
      require(
          tls || uri.flag("sentinel_ssl", false) || uri.option(option).isEmpty(),
          "the URI's option " + option + " needs TLS: add ssl=true");
    }
  }

  static Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    RedisUri parsed = new RedisUri(uri, settings);
    return switch (uri.scheme()) {
      case "redlock" -> parsed.redlock();
      case "redis-cluster" -> parsed.cluster();
      default -> uri.option("sentinel").isPresent() ? parsed.sentinel() : parsed.single();
    };
  }

  private Store single() throws StoreException {
    allow(List.of("namespace", "sentinel"));
    List<Address> addresses = uri.addresses(PORT);
    require(
        addresses.size() == 1,
        "%s: takes one server; for several use ?sentinel=NAME, redis-cluster:// or redlock://"
            .formatted(uri.scheme()));
    Keys keys = Keys.plain(namespace());
    return store(new ServerLink(addresses.get(0), serverConfig()), keys);
  }

  private Store sentinel() throws StoreException {
    List<String> options = new ArrayList<>(SENTINEL_OPTIONS);
    options.addAll(List.of("namespace", "sentinel"));
    allow(options);
    List<Address> sentinels = new ArrayList<>(uri.addresses(SENTINEL_PORT));
    for (String fallback : uri.options("sentinel_fallback")) {
      sentinels.add(Address.parse(fallback, SENTINEL_PORT));
    }
    JedisClientConfig sentinelConfig =
        config(
                uri.option("sentinel_username"),
                uri.option("sentinel_password"),
                uri.flag("sentinel_ssl", uri.scheme().equals("rediss")))
            .build();
    String master = uri.option("sentinel").orElseThrow();
    Keys keys = Keys.plain(namespace());
    return store(SentinelLink.open(master, serverConfig(), sentinels, sentinelConfig), keys);
  }

  private Store cluster() throws StoreException {
    allow(List.of("namespace"));
    require(database() == 0, "Redis Cluster has only database 0");
    Keys keys = Keys.cluster(namespace());
    return store(ClusterLink.open(uri.addresses(PORT), serverConfig()), keys);
  }

  private Store redlock() throws StoreException {
    allow(List.of("nodes"));
    Path file = uri.file("nodes");
    // With only credentials before the path, the address that comes back is the default.
    boolean listsNodes = !uri.toString().matches("redlock:(//)?(/\\d*)?");
    require(
        listsNodes != (file != null),
        "Redlock takes either redlock://host:port,host:port,... or redlock:?nodes=FILE");
    List<Address> addresses = file == null ? uri.addresses(PORT) : NodesFile.read(file);
    JedisClientConfig config = serverConfig();
    Set<Address> seen = new HashSet<>();
    List<Link> links = new ArrayList<>();
    for (Address address : addresses) {
      require(seen.add(address), "the Redlock node " + address + " is listed twice");
      links.add(new ServerLink(address, config));
    }
    return RedlockStore.open(links, settings, evictable);
  }

  private Store store(Link link, Keys keys) throws StoreException {
    return RedisStore.open(new Node(link, keys, settings), settings, evictable);
  }

  private void allow(List<String> own) {
    List<String> known = new ArrayList<>(own);
    known.addAll(List.of("db", "ssl"));
    known.addAll(TLS_FILES);
    known.addAll(WITHOUT_EFFECT);
    uri.allowOnly(known);
  }

  private String namespace() {
    String namespace = uri.option("namespace").orElse(Keys.NAMESPACE);
    require(
        namespace.matches("[^{}]+") && !(namespace + ":").contains(":lock:"),
        "the URI's namespace must not be empty, or contain a brace or \":lock:\"");
    return namespace;
  }

  private int database() {
    String path = uri.path().replaceFirst("^/", "");
    require(
        path.matches("\\d{0,9}"),
        "a Redis URI's path can only be a database number; Unix sockets are not supported");
    String number = uri.option("db").orElse(path.isEmpty() ? "0" : path);
    require(number.matches("\\d{1,9}"), "the URI's option db must be a number");
    require(
        path.isEmpty() || Integer.parseInt(path) == Integer.parseInt(number),
        "the URI's path and its option db name different databases");
    return Integer.parseInt(number);
  }

  private JedisClientConfig serverConfig() {
    return config(uri.user(), uri.password(), tls).database(database()).build();
  }

  // Jedis's newer TLS options take key stores only, and no context made from PEM files.
  @SuppressWarnings("deprecation")
  private DefaultJedisClientConfig.Builder config(
      Optional<String> user, Optional<String> password, boolean secure) {
    require(
        user.isEmpty() || password.isPresent(),
        "a Redis user needs a password: write user:password@host, or :password@host");
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder()
            .serverDefaultProtocol()
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .timeoutMillis((int) StoreSettings.STEP_TIMEOUT.toMillis());
    if (user.isPresent() || !password.orElse("").isEmpty()) {
      config.user(user.orElse(null)).password(password.orElseThrow());
    }
    if (secure) {
      SSLParameters verifyHostName = new SSLParameters();
      verifyHostName.setEndpointIdentificationAlgorithm("HTTPS");
      config
          .ssl(true)
          .sslParameters(verifyHostName)
          .sslSocketFactory(
              PemTls.context(
                      uri.file("ssl_ca_certs"), uri.file("ssl_certfile"), uri.file("ssl_keyfile"))
                  .getSocketFactory());
    }
    return config;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
