package dev.locksmith.dist;

import dev.locksmith.testservers.StoreServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The wrapper on SQL databases. The first wrappers also race to create the table. */
class SqlRunIT {
  @Test
  void wrappersLoseNoUpdateOnPostgres() throws Exception {
    try (StoreServer postgres = StoreServer.start("postgres")) {
      CounterRace.run("postgresql://postgres@" + postgres.address() + "/postgres", 4, 3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void wrappersLoseNoUpdateOn(String kind) throws Exception {
    try (StoreServer server = StoreServer.start(kind)) {
      try (Connection root =
              DriverManager.getConnection("jdbc:mariadb://" + server.address(), "root", "");
          Statement statement = root.createStatement()) {
        statement.execute("CREATE DATABASE app");
      }
      CounterRace.run(kind + "://root@" + server.address() + "/app", 3, 2);
    }
  }
}
