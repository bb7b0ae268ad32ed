package dev.locksmith.bench.load;

import java.util.concurrent.locks.Lock;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Spring Integration's lock registries, on the clients that Spring Boot gives them by default. */
final class RegistryClients {
  private static final String SCHEMA = "org/springframework/integration/jdbc/schema-postgresql.sql";

  private RegistryClients() {}

  static Client postgres(String url) {
    DataSource pool = PeerClients.hikari(url);
    new ResourceDatabasePopulator(new ClassPathResource(SCHEMA)).execute(pool);
    DefaultLockRepository repository = new DefaultLockRepository(pool);
    repository.setTransactionManager(new JdbcTransactionManager(pool));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    return client(new JdbcLockRegistry(repository));
  }

  static Client redis(String port) {
    var connections = new LettuceConnectionFactory("127.0.0.1", Integer.parseInt(port));
    connections.start();
    return client(new RedisLockRegistry(connections, "bench"));
  }

  // The load unlocks it, by closing the result.
  @SuppressWarnings("LockNotBeforeTry")
  private static Client client(LockRegistry<?> registry) {
    return name -> {
      Lock lock = registry.obtain(name);
      return () -> {
        lock.lock();
        return lock::unlock;
      };
    };
  }
}
