package dev.locksmith.testservers;

/** Says where peers and clients find the servers of an {@link Ensemble}. */
@FunctionalInterface
public interface Routes {
  /** With nothing in between. */
  Routes DIRECT = (server, port) -> "127.0.0.1:" + port;

  /** Returns the {@code host:port} that leads to this port of the server, the same each time. */
  String to(StoreServer server, int port);

  /** Returns the {@code host:port} that leads to the server's port for clients. */
  default String to(StoreServer server) {
    return to(server, server.port());
  }
}
