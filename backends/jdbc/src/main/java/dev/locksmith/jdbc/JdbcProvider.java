package dev.locksmith.jdbc;

import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.Set;

/** Serves the URIs of PostgreSQL, MySQL and MariaDB. Applications need not call it. */
public final class JdbcProvider implements StoreProvider {
  /** Loads no driver. */
  public JdbcProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of(
        "postgresql",
        "postgres",
        "mysql",
        "mariadb",
        "jdbc:postgresql",
        "jdbc:postgres",
        "jdbc:mysql",
        "jdbc:mariadb");
  }

  @Override
  public Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    boolean postgres = uri.scheme().contains("postgres");
    Connector connector = postgres ? new PostgresConnector(uri) : new MySqlConnector(uri);
    TableName table = new TableName(uri.option("table").orElse(TableName.DEFAULT));
    return SqlStore.open(
        connector.description(),
        new PooledConnections(connector, settings.ttl()),
        table,
        postgres ? new PostgresListener(connector) : Releases.UNHEARD,
        settings);
  }
}
