package dev.locksmith.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.assertj.core.util.Throwables;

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

  /** Opens the store without the engine, to see each step's own answer. */
  BlockingStore steps(String uri) throws StoreException {
    BlockingStore store =
        (BlockingStore)
            new RedisProvider().open(StoreUri.parse(uri), new StoreSettings(TTL, "test"));
    closers.add(store::close);
    return store;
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

  static Claim claim(String name) {
    String id = UUID.randomUUID().toString();
    List<Object> state = new ArrayList<>();
    return new Claim() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public String id() {
        return id;
      }

      @Override
      public void wake() {}

      @Override
      public <T> T state(Class<T> type, Supplier<T> initial) {
        if (state.isEmpty()) {
          state.add(initial.get());
        }
        return type.cast(state.get(0));
      }
    };
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
