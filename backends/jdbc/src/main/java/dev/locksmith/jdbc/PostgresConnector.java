package dev.locksmith.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.locksmith.jdbc.plugin.PemOptions;
import dev.locksmith.jdbc.plugin.PostgresTlsFactory;
import dev.locksmith.jdbc.plugin.UnixSocketFactory;
import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Turns a URI of libpq, tooz or JDBC into the driver's settings. */
final class PostgresConnector implements Connector {
  private static final int DEFAULT_PORT = 5432;
  private static final List<String> TLS_MODES =
      List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

  private static final List<String> HONOURED =
      List.of(
          "table",
          "user",
          "password",
          "dbname",
          "host",
          "port",
          "ssl",
          "sslmode",
          "sslrootcert",
          "sslcert",
          "sslkey",
          "currentSchema",
          "options",
          "application_name",
          "ApplicationName",
          "channel_binding",
          "channelBinding");

  /** Tuning, for which locks have values of their own. */
  private static final List<String> OVERRIDDEN =
      List.of(
          "timeout",
          "connect_timeout",
          "connectTimeout",
          "socketTimeout",
          "loginTimeout",
          "tcpKeepAlive",
          "prepareThreshold",
          "reWriteBatchedInserts",
          "targetServerType",
          "target_session_attrs");

  private final Properties properties = new Properties();
  private final @Nullable Path socket;
  private final String place;
  private final String url;

  PostgresConnector(StoreUri uri) {
    uri.allowOnly(Stream.concat(HONOURED.stream(), OVERRIDDEN.stream()).toList());
    List<Address> addresses = addresses(uri);
    socket =
        uri.option("host")
            .filter(host -> host.startsWith("/"))
            .map(folder -> Path.of(folder, ".s.PGSQL." + addresses.get(0).port()))
            .orElse(null);
    String hosts = addresses.stream().map(Address::toString).collect(joining(","));
    place = socket == null ? hosts : socket.toString();
    String database = uri.option("dbname").orElse(uri.path().replaceFirst("^/", ""));
    url = "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, UTF_8);

    set("user", uri.option("user").or(uri::user));
    set("password", uri.option("password").or(uri::password));
    set("currentSchema", uri.option("currentSchema"));
    set("options", uri.option("options"));
    set("channelBinding", uri.option("channel_binding").or(() -> uri.option("channelBinding")));
    properties.setProperty(
        "ApplicationName",
        uri.option("application_name").or(() -> uri.option("ApplicationName")).orElse("locksmith"));
    String timeout = String.valueOf(StoreSettings.STEP_TIMEOUT.toSeconds());
    properties.setProperty("connectTimeout", timeout);
    properties.setProperty("socketTimeout", timeout);
    properties.setProperty("cancelSignalTimeout", "1");
    // Named statements do not survive a transaction pooler.
    properties.setProperty("prepareThreshold", "0");
    properties.setProperty("targetServerType", addresses.size() > 1 ? "primary" : "any");
    secure(uri);
  }

  @Override
  public Connection connect() throws SQLException {
    return UnixSocketFactory.connect(new Driver(), url, properties, socket);
  }

  @Override
  public String description() {
    return "PostgreSQL at " + place;
  }

  /** As in libpq and tooz, the options win over the URI's authority. */
  private static List<Address> addresses(StoreUri uri) {
    List<Address> listed = uri.addresses(DEFAULT_PORT);
    if (uri.option("host").isEmpty() && uri.option("port").isEmpty()) {
      return listed;
    }
    if (listed.size() > 1) {
      throw new IllegalArgumentException("the options host and port do not go with several hosts");
    }
    String host = uri.option("host").orElse(listed.get(0).host());
    String plain =
        host.startsWith("/") ? "localhost" : host.contains(":") ? "[" + host + "]" : host;
    String port = uri.option("port").map(number -> ":" + number).orElse("");
    return List.of(Address.parse(plain + port, listed.get(0).port()));
  }

  private void secure(StoreUri uri) {
    PemOptions pem = PemOptions.of(uri, "sslrootcert", "sslcert", "sslkey");
    boolean wanted = pem.isGiven() || (uri.option("ssl").isPresent() && isBareOrTrue(uri));
    String mode = uri.option("sslmode").orElse(wanted ? "verify-full" : "prefer");
    if (!TLS_MODES.contains(mode)) {
      throw new IllegalArgumentException("sslmode must be one of " + String.join(", ", TLS_MODES));
    }
    if (wanted && TLS_MODES.indexOf(mode) < TLS_MODES.indexOf("require")) {
      throw new IllegalArgumentException(
          "sslmode=" + mode + " allows plain text, but the URI's other options ask for TLS");
    }
    properties.setProperty("sslmode", mode);
    if (pem.isGiven()) {
      pem.checkAndPutInto(properties);
      properties.setProperty("sslfactory", PostgresTlsFactory.class.getName());
    }
  }

  private static boolean isBareOrTrue(StoreUri uri) {
    return uri.option("ssl").orElse("").isEmpty() || uri.flag("ssl", false);
  }

  private void set(String property, Optional<String> value) {
    value.ifPresent(present -> properties.setProperty(property, present));
  }
}
