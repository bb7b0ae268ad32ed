package dev.locksmith.jdbc.plugin;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Lets either driver connect through a Unix socket. Whatever host it asks for, it gets that. */
public final class UnixSocketFactory extends SocketFactory {
  /** The drivers make their factory by its class's name, on the thread that connects. */
  private static final ThreadLocal<Path> WANTED = new ThreadLocal<>();

  private final Path path = Objects.requireNonNull(WANTED.get());

  /** Called by the driver, from within {@link #connect}. */
  public UnixSocketFactory() {}

  /** Connects through the socket if there is one, and else by TCP. */
  public static Connection connect(
      Driver driver, String url, Properties properties, @Nullable Path socket) throws SQLException {
    // A copy, because drivers write to it.
    Properties own = (Properties) properties.clone();
    if (socket != null) {
      own.setProperty("socketFactory", UnixSocketFactory.class.getName());
      WANTED.set(socket);
    }
    try {
      return driver.connect(url, own);
    } finally {
      WANTED.remove();
    }
  }

  @Override
  public Socket createSocket() throws IOException {
    return new UnixSocket(path);
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return connected();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort)
      throws IOException {
    return connected();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return connected();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort)
      throws IOException {
    return connected();
  }

  private Socket connected() throws IOException {
    UnixSocket socket = new UnixSocket(path);
    socket.connect(null, 0);
    return socket;
  }
}
