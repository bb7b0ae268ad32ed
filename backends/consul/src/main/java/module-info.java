import org.jspecify.annotations.NullMarked;

/** The Consul backend. */
@NullMarked
module dev.locksmith.consul {
  requires static org.jspecify;
  requires transitive dev.locksmith;
  requires transitive java.net.http;
  requires dev.locksmith.http;

  exports dev.locksmith.consul;

  provides dev.locksmith.spi.StoreProvider with
      dev.locksmith.consul.ConsulProvider;
}
