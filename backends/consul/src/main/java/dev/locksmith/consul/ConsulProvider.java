package dev.locksmith.consul;

import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.Set;

/** Serves {@code consul://}. */
public final class ConsulProvider implements StoreProvider {
  /** For the service loader. */
  public ConsulProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("consul");
  }

  @Override
  public Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    return ConsulLocks.open(uri, null, settings);
  }
}
