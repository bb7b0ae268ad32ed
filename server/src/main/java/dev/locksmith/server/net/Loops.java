package dev.locksmith.server.net;

import dev.locksmith.server.StartException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;

/** The event loops, on the native transport where there is one, and the ports that they serve. */
public final class Loops {
  /** Keep-alive finds a vanished classic client, and frees its locks, within 30 s. */
  private static final int KEEP_ALIVE_IDLE_SECONDS = 15;

  private static final int KEEP_ALIVE_INTERVAL_SECONDS = 5;
  private static final int KEEP_ALIVE_PROBES = 3;
  private static final int UNACKNOWLEDGED_MILLIS = 30_000;

  final EventLoopGroup group;
  private final boolean epoll = Epoll.isAvailable();

  public Loops(int threads) {
    group =
        new MultiThreadIoEventLoopGroup(
            threads,
            new DefaultThreadFactory("locksmith-io", true),
            epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
  }

  /** Listens on each address, or on loopback if there are none, and returns where. */
  List<String> listen(
      List<InetAddress> hosts, int port, String variable, ChannelHandler initializer)
      throws StartException {
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(group)
            .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(
                ChannelOption.WRITE_BUFFER_WATER_MARK,
                new WriteBufferWaterMark(64 << 10, 256 << 10))
            .childHandler(initializer);
    keepAlive(bootstrap);
    List<String> bound = new ArrayList<>();
    for (InetAddress host : hosts.isEmpty() ? loopback() : hosts) {
      InetSocketAddress address = new InetSocketAddress(host, port);
      ChannelFuture binding = bootstrap.bind(address).awaitUninterruptibly();
      String where = NetUtil.toSocketAddressString(NetUtil.toAddressString(host), port);
      if (!binding.isSuccess()) {
        String reason = String.valueOf(binding.cause().getMessage()).replaceFirst("^.*: ", "");
        throw new StartException(
            "cannot listen on %s (%s): free the port, or change %s or LOCKSMITH_BIND"
                .formatted(where, reason, variable),
            binding.cause());
      }
      bound.add(where);
    }
    return bound;
  }

  private void keepAlive(ServerBootstrap bootstrap) {
    bootstrap.childOption(ChannelOption.SO_KEEPALIVE, true);
    if (epoll) {
      bootstrap
          .childOption(EpollChannelOption.TCP_KEEPIDLE, KEEP_ALIVE_IDLE_SECONDS)
          .childOption(EpollChannelOption.TCP_KEEPINTVL, KEEP_ALIVE_INTERVAL_SECONDS)
          .childOption(EpollChannelOption.TCP_KEEPCNT, KEEP_ALIVE_PROBES)
          // Keep-alive does not probe while a grant to the vanished client is unacknowledged.
          .childOption(EpollChannelOption.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MILLIS);
    } else {
      bootstrap
          .childOption(
              NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), KEEP_ALIVE_IDLE_SECONDS)
          .childOption(
              NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL),
              KEEP_ALIVE_INTERVAL_SECONDS)
          .childOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT), KEEP_ALIVE_PROBES);
    }
  }

  private static List<InetAddress> loopback() throws StartException {
    try {
      return NetworkInterface.getByInetAddress(NetUtil.LOCALHOST6) == null
          ? List.of(NetUtil.LOCALHOST4)
          : List.of(NetUtil.LOCALHOST4, NetUtil.LOCALHOST6);
    } catch (SocketException e) {
      throw new StartException("cannot find the loopback interface: set LOCKSMITH_BIND", e);
    }
  }

  /** Closes every port and connection. */
  public void close() {
    group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
