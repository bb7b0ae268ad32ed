package dev.locksmith.etcd;

import dev.locksmith.http.Layout;
import dev.locksmith.testkit.Backend;
import dev.locksmith.testkit.BackendContract;
import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.AutoClose;

class V2ContractTest extends BackendContract {
  @AutoClose private final StoreServer server = StoreServer.start("etcd");

  @Override
  protected Backend backend() {
    return Backend.at(server.port(), address -> "etcd2://" + address)
        .restartingBy(server::restart)
        .deletingRecordsBy(
            name -> Etcdctl.run(2, server, "rm", new Layout("/locksmith/").lock(name)));
  }
}
