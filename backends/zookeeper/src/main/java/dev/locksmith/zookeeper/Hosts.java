package dev.locksmith.zookeeper;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.Sockets;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;

/** ZooKeeper's own choice of servers, less one pause and its reverse DNS look-ups. */
final class Hosts implements HostProvider {
  private final HostProvider hosts;

  Hosts(List<Address> servers) {
    hosts =
        new StaticHostProvider(
            servers.stream()
                .map(server -> InetSocketAddress.createUnresolved(server.host(), server.port()))
                .toList(),
            host -> Sockets.resolveKeepingName(host).toArray(InetAddress[]::new));
  }

  /** Without the second's pause after each round: the client pauses up to one on every try. */
  @Override
  public InetSocketAddress next(long spinDelay) {
    return hosts.next(0);
  }

  @Override
  public int size() {
    return hosts.size();
  }

  @Override
  public void onConnected() {
    hosts.onConnected();
  }

  @Override
  public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
    return hosts.updateServerList(all, current);
  }
}
