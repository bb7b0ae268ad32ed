package dev.locksmith.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.util.Throwables;
import redis.clients.jedis.UnifiedJedis;

/** Connections that are closed together, with a ttl that no load on the machine can use up. */
final class Clients implements AutoCloseable {
  static final Duration TTL = Duration.ofSeconds(10);
  static final Duration HOUR = Duration.ofHours(1);

  private final List<Runnable> closers = new ArrayList<>();

  Locks connect(String uri) {
    return connect(Locks.builder(uri));
  }

  Locks connect(Locks.Builder builder) {
    Locks locks = builder.build();
    closers.add(locks::close);
    return locks;
  }

  /** Closes the client too, after the locks. */
  Locks borrow(UnifiedJedis client) {
    Locks locks = connect(RedisLocks.builder(client));
    closers.add(client::close);
    return locks;
  }

  /** Opens the store without the engine, to see each step's own answer. */
  BlockingStore steps(String uri) throws StoreException {
    BlockingStore store =
        (BlockingStore)
            new RedisProvider().open(StoreUri.parse(uri), new StoreSettings(TTL, "test"));
    closers.add(store::close);
    return store;
  }

  /** Does the same on an application's client, and closes that too. */
  BlockingStore steps(UnifiedJedis client) throws StoreException {
    BlockingStore store = RedisLocks.open(client, new StoreSettings(TTL, "test"));
    closers.add(store::close);
    closers.add(client::close);
    return store;
  }

  /** Has the longest ttl, so that no renewal falls into a test. */
  static Locks.Builder patient(String uri) {
    return Locks.builder(uri).ttl(Duration.ofMinutes(1)).maxTtl(Duration.ofMinutes(1));
  }

  static Lease take(Locks locks, String name) {
    return locks.lock(name).tryAcquire().orElseThrow();
  }

  static void assertRefused(String uri, String... because) {
    assertThatThrownBy(() -> Locks.connect(uri).close())
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContainingAll(because)
        .satisfies(failure -> assertThat(Throwables.getStackTrace(failure)).doesNotContain("s3cr"))
        .cause()
        .matches(cause -> ((StoreException) cause).isRefusal(), "is not tried again");
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
