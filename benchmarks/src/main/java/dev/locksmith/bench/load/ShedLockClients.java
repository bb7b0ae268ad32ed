package dev.locksmith.bench.load;

import com.mongodb.client.MongoClients;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbc.JdbcLockProvider;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import net.javacrumbs.shedlock.provider.mongo.MongoLockProvider;
import org.springframework.jdbc.core.JdbcTemplate;

/** ShedLock's providers, with their default settings. */
final class ShedLockClients {
  private static final Duration AT_MOST = Duration.ofMinutes(10);

  private static final String TABLE =
      """
      CREATE TABLE IF NOT EXISTS shedlock (
        name VARCHAR(64) PRIMARY KEY,
        lock_until TIMESTAMP(3) NOT NULL,
        locked_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
        locked_by VARCHAR(255) NOT NULL)""";

  private ShedLockClients() {}

  static Client jdbc(String url) {
    return client(new JdbcLockProvider(withTable(url)));
  }

  /** This is the set-up that ShedLock's manual recommends. Each step is a transaction. */
  static Client jdbcTemplate(String url) {
    return client(
        new JdbcTemplateLockProvider(
            JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(withTable(url)))
                .usingDbTime()
                .build()));
  }

  /** Takes a collection, which keeps the URI's write concern. */
  static Client mongo(String uri) {
    return client(
        new MongoLockProvider(
            MongoClients.create(uri).getDatabase("bench").getCollection("shedLock")));
  }

  private static DataSource withTable(String url) {
    DataSource pool = PeerClients.hikari(url);
    new JdbcTemplate(pool).execute(TABLE);
    return pool;
  }

  /** ShedLock cannot wait, and may find a lock taken in the millisecond of its release. */
  private static Client client(LockProvider provider) {
    return name ->
        () -> {
          Optional<SimpleLock> lock;
          do {
            lock =
                provider.lock(new LockConfiguration(Instant.now(), name, AT_MOST, Duration.ZERO));
          } while (lock.isEmpty());
          return lock.get()::unlock;
        };
  }
}
