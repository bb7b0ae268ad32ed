package dev.locksmith.jdbc;

import dev.locksmith.testkit.Backend;
import dev.locksmith.testservers.StoreServer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;

class PostgresContractTest extends SqlContract {
  @Override
  protected Backend backend() {
    return super.backend().with(Backend.Trait.SHARES);
  }

  @Nested
  class Readers extends ReaderScenarios {
    Readers() {
      super(PostgresContractTest.this.database);
    }
  }

  @Override
  TestDatabase startDatabase() throws Exception {
    StoreServer server = StoreServer.prepare("postgres");
    Path rules =
        Files.writeString(
            server.dir().resolve("hba.conf"),
            """
            host all postgres 127.0.0.1/32 trust
            host all all 127.0.0.1/32 scram-sha-256
            """);
    return TestDatabase.on(server.launch("-c", "hba_file=" + rules).awaitReady(), "postgres");
  }
}
