package dev.locksmith.jdbc;

import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.support.StoreFailures;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.function.Executable;

/** Real connections that count a store's statements, and can hold the next one back. */
final class CountedConnections implements Connector {
  /** No renewal falls within a test. */
  private static final Duration TTL = Duration.ofSeconds(60);

  private final TestDatabase database;
  private final Connector ofUri;
  private final boolean byDataSource;
  private final AtomicInteger statements = new AtomicInteger();
  private final AtomicReference<Executable> beforeNext = new AtomicReference<>(() -> {});

  CountedConnections(TestDatabase database, String table, boolean byDataSource) {
    this.database = database;
    this.byDataSource = byDataSource;
    StoreUri uri = StoreUri.parse(database.uri(table));
    ofUri = database.isPostgres() ? new PostgresConnector(uri) : new MySqlConnector(uri);
  }

  Locks locks() {
    Connections connections = pool();
    return Locks.builder(settings -> store(connections)).build();
  }

  Connections pool() {
    return new PooledConnections(this, TTL);
  }

  BlockingStore store(Connections connections) throws StoreException {
    return SqlStores.open(
        new StoreFailures(description(), "the authorities"),
        connections,
        table(),
        ReleaseListener.closed(),
        new StoreSettings(TTL, "counted"));
  }

  /** Returns the number of statements since the last call. */
  int takeCount() {
    return statements.getAndSet(0);
  }

  void beforeNextStatement(Executable action) {
    beforeNext.set(action);
  }

  @Override
  public Connection connect() throws SQLException {
    Connection real = byDataSource ? database.dataSource().getConnection() : ofUri.connect();
    return (Connection)
        Proxy.newProxyInstance(
            Connection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (self, method, arguments) -> {
              if (method.getName().equals("prepareStatement")) {
                statements.incrementAndGet();
                beforeNext.getAndSet(() -> {}).execute();
              }
              return method.invoke(real, arguments);
            });
  }

  @Override
  public TableName table() {
    return ofUri.table();
  }

  @Override
  public String description() {
    return ofUri.description();
  }
}
