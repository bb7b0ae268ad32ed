package dev.locksmith.engine;

import dev.locksmith.spi.StoreProvider;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the backend for a URI's scheme. */
final class Providers {
  private Providers() {}

  static StoreProvider forScheme(String scheme) {
    // Our own loader, since pool and container threads may have a context loader that lacks us.
    for (StoreProvider provider :
        ServiceLoader.load(StoreProvider.class, StoreProvider.class.getClassLoader())) {
      if (provider.schemes().contains(scheme)) {
        return provider;
      }
    }
    String module = moduleFor(scheme);
    if (module == null) {
      throw new IllegalArgumentException(
          "no backend has the URI scheme \"%s\"; try locksmith://host:9000 or file:///dir"
              .formatted(scheme));
    }
    throw new IllegalArgumentException(
        "%s: URIs need the artifact dev.locksmith:locksmith-%s on the class path"
            .formatted(scheme, module));
  }

  private static @Nullable String moduleFor(String scheme) {
    return switch (scheme.replaceFirst("^jdbc:", "")) {
      case "locksmith", "locksmiths" -> "client";
      case "redis", "rediss", "redis-cluster", "redlock" -> "redis";
      case "postgresql", "postgres", "mysql", "mariadb" -> "jdbc";
      case "mongodb", "mongodb+srv" -> "mongodb";
      case "zookeeper", "kazoo" -> "zookeeper";
      case "etcd", "etcd2", "etcd3", "etcd3+http", "etcd3+https" -> "etcd";
      case "consul", "memcached" -> scheme;
      default -> null;
    };
  }
}
