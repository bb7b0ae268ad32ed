package dev.locksmith.testkit;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.AsyncRecords;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Opens a backend's store without the engine. */
final class Stores {
  private Stores() {}

  static BlockingStore open(String text, StoreSettings settings) throws StoreException {
    Store store = asProvided(text, settings);
    return store instanceof AsyncStore async ? new Awaited(async) : (BlockingStore) store;
  }

  static Store asProvided(String text, StoreSettings settings) throws StoreException {
    StoreUri uri = StoreUri.parse(text);
    for (StoreProvider provider : ServiceLoader.load(StoreProvider.class)) {
      if (provider.schemes().contains(uri.scheme())) {
        return provider.open(uri, settings);
      }
    }
    throw new IllegalArgumentException("no backend serves " + uri);
  }

  private record Awaited(AsyncStore store) implements BlockingStore {
    @Override
    public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
      return outcome(store.acquire(claim, willWait));
    }

    @Override
    public boolean hasQueue() {
      return true;
    }

    /** A claim that stands behind another gets a place, and if granted it hears when it asks. */
    @Override
    public void enqueue(Claim claim) throws StoreException {
      acquire(claim, true);
    }

    @Override
    public boolean renew(Claim claim, long token) throws StoreException {
      return outcome(store.renew(claim, token)).isPresent();
    }

    @Override
    public boolean hold(Claim claim, long token, Duration time) throws StoreException {
      return outcome(store.hold(claim, token, time));
    }

    @Override
    public boolean release(Claim claim) throws StoreException {
      return outcome(store.release(claim));
    }

    @Override
    public void revoke(String name, long token) throws StoreException {
      outcome(store.revoke(name, token));
    }

    @Override
    public List<LockInfo> grantsOf(String name) throws StoreException {
      return outcome(store.grantsOf(name));
    }

    @Override
    public Page<LockInfo> list(String prefix, @Nullable String cursor) throws StoreException {
      return outcome(store.list(prefix, cursor));
    }

    @Override
    public Records records() throws StoreException {
      return new AwaitedRecords(store.records());
    }

    @Override
    public Duration ttl() {
      return store.ttl();
    }

    @Override
    public Duration longestHold() {
      return store.longestHold();
    }

    @Override
    public Set<LockInfo.Mode> modes() {
      return store.modes();
    }

    @Override
    public void close() {
      store.close();
    }
  }

  private record AwaitedRecords(AsyncRecords records) implements Records {
    @Override
    public Reading read(Key key) throws StoreException {
      return outcome(records.read(key));
    }

    @Override
    public boolean create(Key key, Value value) throws StoreException {
      return outcome(records.create(key, value));
    }

    @Override
    public boolean replace(Entry seen, Value value) throws StoreException {
      return outcome(records.replace(seen, value));
    }

    @Override
    public boolean delete(Entry seen) throws StoreException {
      return outcome(records.delete(seen));
    }

    @Override
    public Page<Entry> list(String prefix, @Nullable String cursor) throws StoreException {
      return outcome(records.list(prefix, cursor));
    }

    @Override
    public Duration clockError() {
      return records.clockError();
    }
  }

  private static <T> T outcome(CompletableFuture<T> step) throws StoreException {
    try {
      return step.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StoreException cause
          ? cause
          : StoreException.outage("the step failed", e);
    }
  }
}
