import org.jspecify.annotations.NullMarked;

/** The etcd backend. */
@NullMarked
module dev.locksmith.etcd {
  requires static org.jspecify;
  requires transitive dev.locksmith;
  requires transitive java.net.http;
  requires dev.locksmith.http;

  exports dev.locksmith.etcd;

  provides dev.locksmith.spi.StoreProvider with
      dev.locksmith.etcd.EtcdProvider;
}
