package dev.locksmith.memory;

import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.Set;

/** Serves {@code memory:}, one table for the whole JVM. */
public final class MemoryProvider implements StoreProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("memory");
  }

  @Override
  public Store open(StoreUri uri, StoreSettings settings) {
    if (uri.hasAuthority() || !uri.path().isEmpty()) {
      throw new IllegalArgumentException("memory: takes no host or path");
    }
    uri.allowOnly(Set.of());
    return new MemoryStore(MemoryTable.SHARED, settings);
  }
}
