package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Locks;
import dev.locksmith.testkit.Backend;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class MySqlContractTest extends SqlContract {
  @Override
  TestDatabase startDatabase() throws Exception {
    TestDatabase started = TestDatabase.start("mysql", "--default-time-zone=-07:00");
    // Under emulation the server stalls when it first has many connections, so get that over with.
    DataSource source = started.dataSource();
    List<Connection> crowd = new ArrayList<>();
    while (crowd.size() < 100) {
      crowd.add(source.getConnection());
    }
    for (Connection connection : crowd) {
      connection.close();
    }
    return started;
  }

  /** The server runs under emulation on Arm. */
  @Override
  protected Backend backend() {
    return super.backend().ttl(Duration.ofSeconds(4)).stagger(Duration.ofMillis(400));
  }

  @Test
  void theServersOwnCertificateEncryptsByDefault() throws SQLException {
    database.execute(
        "CREATE USER careful IDENTIFIED BY 'pw' REQUIRE SSL", "GRANT ALL ON app.* TO careful");
    try (Locks locks = Locks.connect(database.uriAs("careful:pw", ""))) {
      assertThat(locks.lock("encrypted").tryAcquire()).isPresent();
    }
    Refusals.assertRefused(database.uriAs("careful:pw", "useSSL=false"));
  }

  @Test
  void theDefaultKindOfPasswordWorksWithoutTls() throws SQLException {
    database.execute("CREATE USER plain IDENTIFIED BY 'pw'", "GRANT ALL ON app.* TO plain");
    Refusals.assertRefused(
        database.uriAs("plain:pw", "useSSL=false&allowPublicKeyRetrieval=false"));
    try (Locks locks = Locks.connect("jdbc:" + database.uriAs("plain:pw", "useSSL=false"))) {
      assertThat(locks.lock("plain").tryAcquire()).isPresent();
    }
  }
}
