package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Turns a URI into the store that it names. It takes the forms of other Redis clients too. */
final class RedisUri {
  private static final int PORT = 6379;
  private static final int SENTINEL_PORT = 26379;
  private static final List<String> SENTINEL_OPTIONS =
      List.of(
          "sentinel",
          "sentinelMasterId",
          "sentinel_fallback",
          "sentinel_username",
          "sentinel_password",
          "sentinel_ssl");

  /** In a Sentinel scheme the master's name comes before the database, or last after a hash. */
  private static final Pattern MASTER_FIRST = Pattern.compile("/(?<master>[^/#]+)(?<rest>/.*)?");

  private static final Pattern MASTER_LAST = Pattern.compile("(?<rest>[^#]*)#(?<master>.+)");

  private final StoreUri uri;
  private final StoreSettings settings;
  private final @Nullable SSLSocketFactory sockets;
  private final boolean secureScheme;
  private final boolean secure;
  private final boolean evictable;

  private RedisUri(StoreUri uri, StoreSettings settings, @Nullable SSLSocketFactory sockets) {
    this.sockets = sockets;
    this.uri = uri;
    this.settings = settings;
    evictable = uri.evictable();
    secureScheme = uri.scheme().matches("(rediss|valkeys).*");
    secure = uri.flag("ssl", uri.flag("tls", secureScheme));
    require(
        secure == uri.flag("tls", secure), "the URI's options ssl and tls contradict each other");
    require(secure || !secureScheme, uri.scheme() + ": means TLS, so it cannot have ssl=false");
    for (String option : RedisTls.OPTIONS) {
      require(
          secure || uri.flag("sentinel_ssl", false) || uri.option(option).isEmpty(),
          "the URI's option " + option + " needs TLS: add ssl=true");
    }
  }

  static Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    return open(uri, settings, null);
  }

  static Store open(StoreUri uri, StoreSettings settings, @Nullable SSLSocketFactory sockets)
      throws StoreException {
    RedisUri parsed = new RedisUri(uri, settings.forForgetfulStore(), sockets);
    require(sockets == null || parsed.secure, "a socket factory needs TLS: add ssl=true");
    if (uri.scheme().equals("redlock")) {
      return parsed.redlock();
    }
    if (uri.scheme().equals("redis-cluster")) {
      return parsed.cluster();
    }
    return uri.scheme().endsWith("sentinel") || uri.option("sentinel").isPresent()
        ? parsed.sentinel()
        : parsed.single();
  }

  private Store single() throws StoreException {
    allow(List.of("namespace", "sentinel"));
    List<Address> addresses = uri.addresses(PORT);
    require(
        addresses.size() == 1,
        "%s: takes one server; for several use ?sentinel=NAME, redis-cluster:// or redlock://"
            .formatted(uri.scheme()));
    Keys keys = Keys.plain(namespace());
    return store(link(Locator.of(addresses.get(0)), serverAccess(uri.path(), addresses)), keys);
  }

  private Store sentinel() throws StoreException {
    allow(Stream.concat(SENTINEL_OPTIONS.stream(), Stream.of("namespace")).toList());
    List<Address> sentinels = new ArrayList<>(uri.addresses(SENTINEL_PORT));
    for (String fallback : uri.options("sentinel_fallback")) {
      sentinels.add(Address.parse(fallback, SENTINEL_PORT));
    }
    String path = uri.path();
    Optional<String> inPath = Optional.empty();
    Matcher parts = (uri.scheme().contains("+") ? MASTER_FIRST : MASTER_LAST).matcher(path);
    if (parts.matches()) {
      inPath = Optional.of(parts.group("master"));
      path = parts.group("rest") == null ? "" : parts.group("rest");
    }
    String master =
        agreed("master", inPath, uri.option("sentinel"), uri.option("sentinelMasterId"))
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "the URI lacks the master's name: add sentinel=NAME"));
    Access sentinelAccess =
        access(
            uri.option("sentinel_username"),
            uri.option("sentinel_password"),
            0,
            tls(uri.flag("sentinel_ssl", secureScheme), sentinels));
    Access masterAccess = serverAccess(path, List.of());
    Keys keys = Keys.plain(namespace());
    return store(link(Sentinels.find(master, sentinels, sentinelAccess), masterAccess), keys);
  }

  private Store cluster() throws StoreException {
    allow(List.of("namespace"));
    List<Address> seeds = uri.addresses(PORT);
    Access access = serverAccess(uri.path(), seeds);
    require(access.database() == 0, "Redis Cluster has only database 0");
    Keys keys = Keys.cluster(namespace());
    return store(ClusterLink.open(seeds, access, settings.ttl()), keys);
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
    Access access = serverAccess(uri.path(), addresses);
    Set<Address> seen = new HashSet<>();
    List<RedisLink> links = new ArrayList<>();
    for (Address address : addresses) {
      require(seen.add(address), "the Redlock node " + address + " is listed twice");
      links.add(link(Locator.of(address), access));
    }
    return RedlockStore.open(links, settings, evictable);
  }

  private RedisLink link(Locator locator, Access access) {
    return new ServerLink(locator, access, settings.ttl());
  }

  private Store store(RedisLink link, Keys keys) throws StoreException {
    return RedisStore.open(link, keys, settings, evictable);
  }

  private void allow(List<String> own) {
    List<String> known = new ArrayList<>(own);
    known.addAll(List.of("db", "database", "ssl", "tls", "username", "password"));
    known.addAll(RedisTls.OPTIONS);
    // Tuning options are added only if the URI has them, so that an error suggests none of them.
    uri.optionNames().stream().filter(TuningOptions::includes).forEach(known::add);
    uri.allowOnly(known);
  }

  private String namespace() {
    String namespace = uri.option("namespace").orElse(Keys.NAMESPACE);
    require(
        namespace.matches("[^{}]+") && !(namespace + ":").contains(":lock:"),
        "the URI's namespace must not be empty, or contain a brace or \":lock:\"");
    return namespace;
  }

  private int database(String path) {
    String inPath = path.replaceFirst("^/", "");
    require(
        inPath.matches("\\d{0,9}"),
        "a Redis URI's path can only be a database number; Unix sockets are not supported");
    Optional<Integer> fromPath =
        Optional.of(inPath).filter(text -> !text.isEmpty()).map(Integer::valueOf);
    return agreed("database", fromPath, number("db"), number("database")).orElse(0);
  }

  private Optional<Integer> number(String option) {
    Optional<String> value = uri.option(option);
    require(
        value.orElse("0").matches("\\d{1,9}"), "the URI's option " + option + " must be a number");
    return value.map(Integer::valueOf);
  }

  private Access serverAccess(String path, List<Address> addresses) {
    Optional<String> password = agreed("password", uri.password(), uri.option("password"));
    // Lettuce and Symfony write a password alone before the @.
    boolean passwordAlone = password.isEmpty();
    return access(
        agreed("user", passwordAlone ? Optional.empty() : uri.user(), uri.option("username")),
        passwordAlone ? uri.user() : password,
        database(path),
        tls(secure, addresses));
  }

  private static Access access(
      Optional<String> user, Optional<String> password, int database, @Nullable RedisTls tls) {
    require(
        user.isEmpty() || password.isPresent(),
        "a Redis user needs a password: write user:password@host, or :password@host");
    boolean logsIn = user.isPresent() || !password.orElse("").isEmpty();
    return new Access(user.orElse(null), logsIn ? password.orElseThrow() : null, database, tls);
  }

  private @Nullable RedisTls tls(boolean wanted, List<Address> addresses) {
    if (!wanted) {
      return null;
    }
    RedisTls tls = new RedisTls(uri, sockets);
    addresses.forEach(tls::admit);
    return tls;
  }

  /** Returns the one value of something that a URI can give in several places. */
  @SafeVarargs
  private static <T> Optional<T> agreed(String what, Optional<T>... places) {
    Set<T> values = new HashSet<>();
    for (Optional<T> place : places) {
      place.ifPresent(values::add);
    }
    require(values.size() <= 1, "the URI contradicts itself about the " + what);
    return values.stream().findAny();
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
