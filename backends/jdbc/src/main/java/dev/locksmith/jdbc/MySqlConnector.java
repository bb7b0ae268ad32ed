package dev.locksmith.jdbc;

import dev.locksmith.jdbc.plugin.MySqlTlsPlugin;
import dev.locksmith.jdbc.plugin.PemOptions;
import dev.locksmith.jdbc.plugin.UnixSocketFactory;
import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Driver;

/** Turns a URI of tooz or of either JDBC driver into the settings of MariaDB's driver. */
final class MySqlConnector implements Connector {
  private static final int DEFAULT_PORT = 3306;

  private static final List<String> HONOURED =
      List.of(
          "table",
          "user",
          "password",
          "unix_socket",
          "sslMode",
          "useSSL",
          "ssl_ca",
          "serverSslCert",
          "ssl_cert",
          "ssl_key",
          "ssl_verify_mode",
          "ssl_check_hostname",
          "allowPublicKeyRetrieval",
          "serverRsaPublicKeyFile");

  /** Tuning and conversions, which our statements do not depend on. */
  private static final List<String> OVERRIDDEN =
      List.of(
          "timeout",
          "connectTimeout",
          "socketTimeout",
          "tcpKeepAlive",
          "autoReconnect",
          "charset",
          "useUnicode",
          "characterEncoding",
          "serverTimezone",
          "connectionTimeZone",
          "rewriteBatchedStatements",
          "cachePrepStmts",
          "useServerPrepStmts");

  /** From weakest to strongest, with the driver's name for each. */
  private enum Tls {
    DISABLED("disable"),
    PREFERRED("allow"),
    REQUIRED("trust"),
    VERIFY_CA("verify-ca"),
    VERIFY_IDENTITY("verify-full");

    final String driverName;

    Tls(String driverName) {
      this.driverName = driverName;
    }
  }

  private final Properties properties = new Properties();
  private final @Nullable Path socket;
  private final Address address;
  private final String product;

  MySqlConnector(StoreUri uri) {
    uri.allowOnly(Stream.concat(HONOURED.stream(), OVERRIDDEN.stream()).toList());
    List<Address> addresses = uri.addresses(DEFAULT_PORT);
    String database = uri.path().replaceFirst("^/", "");
    if (addresses.size() > 1 || database.isEmpty()) {
      throw new IllegalArgumentException(
          "%1$s: needs one host, the primary or its proxy, and a database, as in %1$s://user@host/db"
              .formatted(uri.scheme()));
    }
    address = addresses.get(0);
    socket = uri.file("unix_socket");
    product = uri.scheme().endsWith("mariadb") ? "MariaDB" : "MySQL";

    properties.setProperty("database", database);
    properties.setProperty(
        "user", uri.option("user").or(uri::user).orElse(System.getProperty("user.name")));
    uri.option("password")
        .or(uri::password)
        .ifPresent(password -> properties.setProperty("password", password));
    String timeout = String.valueOf(StoreSettings.STEP_TIMEOUT.toMillis());
    properties.setProperty("connectTimeout", timeout);
    properties.setProperty("socketTimeout", timeout);
    properties.setProperty("autocommit", "true");
    properties.setProperty("allowLocalInfile", "false");
    // Without TLS, MySQL's default kind of password cannot be sent any other way.
    properties.setProperty(
        "allowPublicKeyRetrieval", String.valueOf(uri.flag("allowPublicKeyRetrieval", true)));
    uri.option("serverRsaPublicKeyFile")
        .ifPresent(file -> properties.setProperty("serverRsaPublicKeyFile", file));
    secure(uri);
  }

  @Override
  public Connection connect() throws SQLException {
    return UnixSocketFactory.connect(
        new Driver(), "jdbc:mariadb://" + address + "/", properties, socket);
  }

  @Override
  public String description() {
    return product + " at " + (socket == null ? address : socket);
  }

  private void secure(StoreUri uri) {
    String authority = uri.option("ssl_ca").isPresent() ? "ssl_ca" : "serverSslCert";
    PemOptions pem = PemOptions.of(uri, authority, "ssl_cert", "ssl_key");
    boolean wanted =
        pem.isGiven()
            || uri.flag("useSSL", false)
            || uri.option("ssl_verify_mode").isPresent()
            || uri.flag("ssl_check_hostname", false);
    Tls unasked = uri.flag("useSSL", socket == null) ? Tls.PREFERRED : Tls.DISABLED;
    Tls mode =
        uri.option("sslMode").map(MySqlConnector::mode).orElse(wanted ? toozMode(uri) : unasked);
    if (wanted && mode.compareTo(Tls.REQUIRED) < 0) {
      throw new IllegalArgumentException(
          "this sslMode allows plain text, but the URI's other options ask for TLS");
    }
    properties.setProperty("sslMode", mode.driverName);
    properties.setProperty("tlsSocketType", MySqlTlsPlugin.TYPE);
    pem.checkAndPutInto(properties);
  }

  private static Tls toozMode(StoreUri uri) {
    return switch (uri.option("ssl_verify_mode").orElse("required").toLowerCase(Locale.ROOT)) {
      case "none", "false", "no", "0" -> Tls.REQUIRED;
      case "required", "optional", "true", "yes", "1" ->
          uri.flag("ssl_check_hostname", true) ? Tls.VERIFY_IDENTITY : Tls.VERIFY_CA;
      default -> throw new IllegalArgumentException("ssl_verify_mode must be required or none");
    };
  }

  private static Tls mode(String text) {
    // The driver's "allow" verifies certificates, which PREFERRED does not.
    return Stream.of(Tls.values())
        .filter(
            mode ->
                mode.name().equalsIgnoreCase(text)
                    || (mode != Tls.PREFERRED && mode.driverName.equalsIgnoreCase(text)))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "sslMode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY"));
  }
}
