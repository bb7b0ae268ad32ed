package dev.locksmith.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.locksmith.jdbc.plugin.TcpSocketFactory;
import dev.locksmith.jdbc.plugin.UnixSocketFactory;
import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/** Turns a URI of libpq, JDBC or a framework into the driver's settings. */
final class PostgresConnector implements Connector {
  private static final int DEFAULT_PORT = 5432;
  private static final int USES_UNTIL_PREPARED = 2;

  /** Leaves a step the time to try further hosts after a silent one. */
  private static final Duration TIMEOUT_AMONG_HOSTS = Duration.ofSeconds(2);

  private static final String HONOURED =
      """
      table schema user password dbname host port unix_sock
      currentSchema search_path schema_search_path options application_name
      """
          + PostgresTls.OPTIONS;

  private static final String TUNING =
      """
      pgbouncer supa workaround uselibpqcompat targetServerType target_session_attrs
      load_balance_hosts hostRecheckSeconds prepareThreshold preparedStatementCacheQueries
      prepared_statement_cache_size statement_cache_capacity default_query_exec_mode
      preferQueryMode binary_parameters reWriteBatchedInserts stringtype client_encoding
      keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout
      statement_timeout fallback_application_name disable_server_side_cursors
      pool_max_conns pool_min_conns pool_max_conn_lifetime pool_max_conn_idle_time
      pool_health_check_period
      """;

  private final Properties properties = new Properties();
  private final List<Address> addresses;
  private final @Nullable Path socket;
  private final String database;
  private final TableName table;

  /** The index of the host that served last. */
  private volatile int likelyPrimary;

  PostgresConnector(StoreUri uri) {
    UriOptions options = new UriOptions(uri, HONOURED, TUNING);
    addresses = addresses(uri, options);
    socket =
        options
            .get("host")
            .filter(host -> host.startsWith("/"))
            .map(folder -> Path.of(folder, ".s.PGSQL." + addresses.get(0).port()))
            .or(() -> options.get("unix_sock").map(Path::of))
            .orElse(null);
    database = options.get("dbname").orElse(uri.path().replaceFirst("^/", ""));
    // Prisma's schema goes into the statements, since PgBouncer refuses a search path.
    TableName named = new TableName(options.get("table").orElse(TableName.DEFAULT));
    table = options.get("schema").map(named::byDefaultIn).orElse(named);

    set("user", options.get("user").or(uri::user));
    set("password", options.get("password").or(uri::password));
    set("currentSchema", options.get("currentSchema", "search_path", "schema_search_path"));
    set("options", options.get("options"));
    properties.setProperty("ApplicationName", options.get("application_name").orElse("locksmith"));
    String timeout = String.valueOf(StoreSettings.STEP_TIMEOUT.toSeconds());
    properties.setProperty("connectTimeout", timeout);
    properties.setProperty("socketTimeout", timeout);
    properties.setProperty("cancelSignalTimeout", "1");
    // Named statements do not survive a transaction pooler, so they wait for keepPlansIfDirect.
    properties.setProperty("prepareThreshold", "0");
    properties.setProperty("targetServerType", addresses.size() > 1 ? "primary" : "any");
    PostgresTls.configure(options, properties);
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection = dial();
    try {
      keepPlansIfDirect(connection);
      return connection;
    } catch (SQLException e) {
      Sql.closeQuietly(connection);
      throw e;
    }
  }

  /** Says whether one of our connections may get another session for each transaction. */
  static boolean isBehindPooler(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getPrepareThreshold() == 0;
  }

  /**
   * A pooler makes up the process id that it announces. Without one the session is ours, and keeps
   * its plans. They must use the index even while the table is small, since it may not stay so.
   */
  private static void keepPlansIfDirect(Connection connection) throws SQLException {
    PGConnection postgres = connection.unwrap(PGConnection.class);
    String sql =
        "SELECT set_config('enable_seqscan', 'off', false) WHERE pg_backend_pid() = ?"
            + " AND version() LIKE 'PostgreSQL%'";
    if (!Sql.query(connection, sql, row -> true, postgres.getBackendPID()).isEmpty()) {
      postgres.setPrepareThreshold(USES_UNTIL_PREPARED);
    }
  }

  private Connection dial() throws SQLException {
    if (socket != null) {
      return UnixSocketFactory.connect(new Driver(), url(addresses.get(0)), properties, socket);
    }
    Duration timeout = addresses.size() > 1 ? TIMEOUT_AMONG_HOSTS : StoreSettings.STEP_TIMEOUT;
    int first = likelyPrimary;
    for (int tried = 1; ; tried++) {
      int index = (first + tried - 1) % addresses.size();
      Address host = addresses.get(index);
      try {
        Connection connection =
            TcpSocketFactory.connect(new Driver(), peer -> url(host), properties, host, timeout);
        likelyPrimary = index;
        return connection;
      } catch (SQLException e) {
        if (tried == addresses.size()) {
          throw e;
        }
      }
    }
  }

  @Override
  public TableName table() {
    return table;
  }

  @Override
  public String description() {
    String hosts = addresses.stream().map(Address::toString).collect(joining(","));
    return "PostgreSQL at " + (socket == null ? hosts : socket);
  }

  private String url(Address host) {
    return "jdbc:postgresql://" + host + "/" + URLEncoder.encode(database, UTF_8);
  }

  /** As in libpq and tooz, the options win over the URI's authority. */
  private static List<Address> addresses(StoreUri uri, UriOptions options) {
    List<Address> listed = uri.addresses(DEFAULT_PORT);
    if (options.get("host").isEmpty() && options.get("port").isEmpty()) {
      return listed;
    }
    if (listed.size() > 1) {
      throw new IllegalArgumentException("the options host and port do not go with several hosts");
    }
    String host = options.get("host").orElse(listed.get(0).host());
    String plain =
        host.startsWith("/") ? "localhost" : host.contains(":") ? "[" + host + "]" : host;
    String port = options.get("port").map(number -> ":" + number).orElse("");
    return List.of(Address.parse(plain + port, listed.get(0).port()));
  }

  private void set(String property, Optional<String> value) {
    value.ifPresent(present -> properties.setProperty(property, present));
  }
}
