package dev.locksmith.mongodb;

import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.Set;

/** Serves MongoDB's URIs. Applications need not call it. */
public final class MongoProvider implements StoreProvider {
  /** Loads no driver. */
  public MongoProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("mongodb", "mongodb+srv");
  }

  @Override
  public Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    boolean evictable = uri.evictable();
    return MongoStore.open(new MongoUri(uri).connect(), evictable, settings);
  }
}
