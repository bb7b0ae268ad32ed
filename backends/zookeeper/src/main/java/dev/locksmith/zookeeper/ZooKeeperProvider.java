package dev.locksmith.zookeeper;

import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.Set;

/** Serves {@code zookeeper://}, {@code zk://} and {@code kazoo://}. */
public final class ZooKeeperProvider implements StoreProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("zookeeper", "zk", "kazoo");
  }

  @Override
  public Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    return ZooKeeperUri.of(uri).open(settings);
  }
}
