package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.support.StoreFailures;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.h2.tools.Server;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** H2's metadata asks the server, and throws unchecked if that has gone. */
class BrokenH2ConnectionTest {
  private static final Duration TTL = Duration.ofSeconds(10);

  @AutoClose("stop")
  final Server server = Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();

  BrokenH2ConnectionTest() throws SQLException {}

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aServerThatStopsWhileWeConnectIsAnOutage(int atMetadata) {
    Connections connections = new PooledConnections(new StoppingConnector(atMetadata), TTL);
    assertThatThrownBy(
            () ->
                SqlStores.open(
                    new StoreFailures("H2", "the authorities"),
                    connections,
                    new TableName(TableName.DEFAULT),
                    ReleaseListener.closed(),
                    new StoreSettings(TTL, "test")))
        .isInstanceOfSatisfying(StoreException.class, e -> assertThat(e.isRefusal()).isFalse());
  }

  /** Stops the server once a connection has given out its metadata so many times. */
  private final class StoppingConnector implements Connector {
    private final AtomicInteger left;

    StoppingConnector(int atMetadata) {
      left = new AtomicInteger(atMetadata);
    }

    @Override
    public Connection connect() throws SQLException {
      Connection real =
          DriverManager.getConnection("jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:gone");
      return (Connection)
          Proxy.newProxyInstance(
              Connection.class.getClassLoader(),
              new Class<?>[] {Connection.class},
              (self, method, arguments) -> {
                try {
                  return method.invoke(real, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                } finally {
                  if (method.getName().equals("getMetaData") && left.decrementAndGet() == 0) {
                    server.stop();
                  }
                }
              });
    }

    @Override
    public TableName table() {
      return new TableName(TableName.DEFAULT);
    }

    @Override
    public String description() {
      return "H2";
    }
  }
}
