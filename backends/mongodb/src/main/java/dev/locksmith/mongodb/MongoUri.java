package dev.locksmith.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClients;
import dev.locksmith.spi.Address;
import dev.locksmith.spi.Sockets;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.tls.PemTls;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns a URI into a client. The driver would skip options that it does not know, so we check. */
final class MongoUri {
  private static final int DEFAULT_PORT = 27017;
  private static final String CA = "tlsCAFile";
  private static final String IDENTITY = "tlsCertificateKeyFile";

  private static final List<String> OURS = List.of("collection", CA, IDENTITY);

  /** ReactiveMongo, on which mongo-lock runs, calls it sslEnabled. */
  private static final List<String> TLS_SWITCHES = List.of("tls", "ssl", "sslEnabled");

  private static final List<String> DRIVERS =
      List.of(
          "replicaSet",
          "directConnection",
          "loadBalanced",
          "srvServiceName",
          "authSource",
          "authMechanism",
          "authMechanismProperties",
          "appName");

  /** Tuning and consistency, for which locks have values of their own. */
  private static final List<String> OVERRIDDEN =
      List.of(
          "w",
          "journal",
          "wtimeoutMS",
          "writeConcern",
          "readPreference",
          "readPreferenceTags",
          "readConcernLevel",
          "maxStalenessSeconds",
          "retryWrites",
          "retryReads",
          "timeoutMS",
          "connectTimeoutMS",
          "socketTimeoutMS",
          "serverSelectionTimeoutMS",
          "heartbeatFrequencyMS",
          "maxPoolSize",
          "minPoolSize",
          "maxIdleTimeMS",
          "waitQueueTimeoutMS",
          "compressors",
          "uuidRepresentation");

  private final StoreUri uri;
  private final MongoNamespace namespace;

  /** Maps an option's name, in any case, to the way that the URI spells it. */
  private final Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  MongoUri(StoreUri uri) {
    this.uri = uri;
    uri.optionNames().forEach(name -> spellings.put(name, name));
    uri.allowOnly(
        Stream.of(OURS, TLS_SWITCHES, DRIVERS, OVERRIDDEN)
            .flatMap(List::stream)
            .map(this::spelling)
            .toList());
    String database = uri.path().replaceFirst("^/", "");
    if (database.isEmpty()) {
      throw new IllegalArgumentException(
          "%1$s: needs a database, as in %1$s://host/db".formatted(uri.scheme()));
    }
    namespace =
        new MongoNamespace(
            database, uri.option(spelling("collection")).orElse(MongoLocks.DEFAULT_COLLECTION));
  }

  /** Asks DNS about a {@code mongodb+srv} name, and does not wait for any server. */
  Deployment connect() throws StoreException {
    long timeout = StoreSettings.STEP_TIMEOUT.toMillis();
    try {
      MongoClientSettings.Builder settings =
          MongoClientSettings.builder()
              .applicationName("locksmith")
              .inetAddressResolver(Sockets::resolveKeepingName)
              .applyConnectionString(new ConnectionString(forDriver()))
              .applyToSocketSettings(socket -> socket.connectTimeout(timeout, MILLISECONDS));
      if (namesPemFiles()) {
        settings.applyToSslSettings(
            tls ->
                tls.context(
                    PemTls.context(uri.file(spelling(CA)), uri.file(spelling(IDENTITY)), null)));
      }
      return Deployment.owned(MongoClients.create(settings.build()), namespace, hosts());
    } catch (MongoException e) {
      throw StoreException.outage("MongoDB at " + hosts() + ": " + e.getMessage(), e);
    }
  }

  /** Rebuilt from its parts, so that the driver decodes them as we do and quotes no password. */
  String forDriver() {
    StringJoiner options = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String name : DRIVERS) {
      uri.option(spelling(name)).ifPresent(value -> options.add(name + "=" + encode(value)));
    }
    List<Boolean> wishes =
        Stream.concat(
                TLS_SWITCHES.stream()
                    .filter(spellings::containsKey)
                    .map(name -> uri.flag(spelling(name), false)),
                namesPemFiles() ? Stream.of(true) : Stream.empty())
            .distinct()
            .toList();
    if (wishes.size() > 1) {
      throw new IllegalArgumentException("the URI's options turn TLS both on and off");
    }
    wishes.forEach(tls -> options.add("tls=" + tls));
    String password = uri.password().map(secret -> ":" + encode(secret)).orElse("");
    String credentials = uri.user().map(user -> encode(user) + password + "@").orElse("");
    return "%s://%s%s/%s%s"
        .formatted(
            uri.scheme(), credentials, hosts(), encode(namespace.getDatabaseName()), options);
  }

  private String hosts() {
    List<Address> addresses = uri.addresses(DEFAULT_PORT);
    if (uri.scheme().equals("mongodb")) {
      return String.join(",", addresses.stream().map(Address::toString).toList());
    }
    if (addresses.size() > 1 || addresses.get(0).port() != DEFAULT_PORT) {
      throw new IllegalArgumentException("mongodb+srv: takes one host name, and no port");
    }
    return addresses.get(0).host();
  }

  private boolean namesPemFiles() {
    return spellings.containsKey(CA) || spellings.containsKey(IDENTITY);
  }

  private String spelling(String option) {
    return spellings.getOrDefault(option, option);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
