package dev.locksmith.jdbc;

import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Causes;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/** Hands a URL of H2, SQLite, SQL Server or Oracle to its driver, with timeouts if it has none. */
final class DriverUrlConnector implements Connector {
  private static final String MILLIS = String.valueOf(StoreSettings.STEP_TIMEOUT.toMillis());
  private static final String SECONDS = String.valueOf(StoreSettings.STEP_TIMEOUT.toSeconds());

  private record Vendor(String driverClass, String artifact, Map<String, String> defaults) {}

  private final String url;
  private final String shown;
  private final TableName table;
  private final Driver driver;
  private final Properties properties = new Properties();

  DriverUrlConnector(StoreUri uri) {
    url = uri.driverUrl().orElseThrow();
    shown = uri.toString();
    table = new TableName(uri.option("table").orElse(TableName.DEFAULT));
    Vendor vendor = vendorOf(uri.scheme(), url);
    driver = load(vendor, uri.scheme());
    String lowerUrl = url.toLowerCase(Locale.ROOT);
    vendor.defaults().entrySet().stream()
        .filter(setting -> !lowerUrl.contains(setting.getKey().toLowerCase(Locale.ROOT) + "="))
        .forEach(setting -> properties.setProperty(setting.getKey(), setting.getValue()));
  }

  private static Vendor vendorOf(String scheme, String url) {
    return switch (scheme) {
      // H2 would drop a database in memory, and its timed holds, with the last connection.
      case "jdbc:h2" ->
          new Vendor(
              "org.h2.Driver",
              "com.h2database:h2",
              url.startsWith("jdbc:h2:mem:")
                  ? Map.of("DB_CLOSE_DELAY", "-1")
                  : Map.of("NETWORK_TIMEOUT", MILLIS));
      case "jdbc:sqlite" -> new Vendor("org.sqlite.JDBC", "org.xerial:sqlite-jdbc", Map.of());
      case "jdbc:sqlserver" ->
          new Vendor(
              "com.microsoft.sqlserver.jdbc.SQLServerDriver",
              "com.microsoft.sqlserver:mssql-jdbc",
              Map.of("loginTimeout", SECONDS, "socketTimeout", MILLIS));
      default ->
          new Vendor(
              "oracle.jdbc.OracleDriver",
              "com.oracle.database.jdbc:ojdbc11",
              Map.of("oracle.net.CONNECT_TIMEOUT", MILLIS, "oracle.jdbc.ReadTimeout", MILLIS));
    };
  }

  /** {@code DriverManager} would load every other driver too, and quote the URL in its errors. */
  private static Driver load(Vendor vendor, String scheme) {
    try {
      return Class.forName(vendor.driverClass())
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "%s: URIs need the artifact %s on the class path; for the commands, copy its jar into lib/"
              .formatted(scheme, vendor.artifact()),
          e);
    }
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection;
    try {
      connection = driver.connect(url, (Properties) properties.clone());
    } catch (SQLException e) {
      throw withoutTheUrl(e);
    }
    if (connection == null) {
      throw new IllegalArgumentException("the driver does not take the URL " + shown);
    }
    try {
      // A URL can turn it off.
      connection.setAutoCommit(true);
      return connection;
    } catch (SQLException e) {
      Sql.closeQuietly(connection);
      throw e;
    }
  }

  /** A driver may quote a URL that it cannot use, with its password. */
  private SQLException withoutTheUrl(SQLException e) {
    boolean quotesIt =
        !url.equals(shown)
            && Causes.chain(e).stream()
                .anyMatch(cause -> String.valueOf(cause.getMessage()).contains(url));
    return quotesIt
        ? new SQLException(
            String.valueOf(e.getMessage()).replace(url, shown), e.getSQLState(), e.getErrorCode())
        : e;
  }

  @Override
  public TableName table() {
    return table;
  }

  @Override
  public String description() {
    return "the database " + shown;
  }
}
