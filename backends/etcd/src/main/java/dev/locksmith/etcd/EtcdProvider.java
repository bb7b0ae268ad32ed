package dev.locksmith.etcd;

import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.util.Set;

/** Serves the URIs of etcd's v3 API, and {@code etcd2://}. */
public final class EtcdProvider implements StoreProvider {
  static final Set<String> SCHEMES = Set.of("etcd", "etcd3", "etcd3+http", "etcd3+https", "etcd2");

  /** For the service loader. */
  public EtcdProvider() {}

  @Override
  public Set<String> schemes() {
    return SCHEMES;
  }

  @Override
  public Store open(StoreUri uri, StoreSettings settings) throws StoreException {
    return EtcdLocks.open(uri, null, settings);
  }
}
