package dev.locksmith.torture.rig;

import dev.locksmith.testservers.Ports;
import dev.locksmith.testservers.Routes;
import dev.locksmith.testservers.ScratchFiles;
import dev.locksmith.testservers.StoreServer;
import dev.locksmith.testservers.Valve;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Puts a valve on every path to a server, all on loopback. Servers go by a host name, even where
 * clients learn it from the store, and each JVM has a hosts file in which that leads to its own
 * valves. Other programs find the valves of {@link #PEERS} under it.
 */
final class Links implements Routes, AutoCloseable {
  static final List<String> CLIENTS = List.of("x", "y", "z");

  /** Stands for all servers of an outside store, as callers of each other. */
  static final String PEERS = "peers";

  private record Direction(String from, String to) {}

  private record Door(String caller, int port) {}

  private final Set<Direction> shut = ConcurrentHashMap.newKeySet();
  private final Map<Door, Valve> valves = new ConcurrentHashMap<>();
  private final List<String> callers = new ArrayList<>(List.of(PEERS));
  private final Map<String, String> serverByHost = new LinkedHashMap<>();

  @Override
  public String to(StoreServer server, int port) {
    // The valves take the server's ports from the other end of its block.
    int front = 2 * server.port() + Ports.COUNT - 1 - port;
    open(PEERS, front, server, port);
    CLIENTS.forEach(client -> open(client, front, server, port));
    return "localhost:" + front;
  }

  /** Gives a server a host name of its own, which leads to the server itself only for that one. */
  void name(String host, StoreServer server) {
    serverByHost.put(host, server.address());
  }

  /** Opens the caller's valve to a port of a server, unless it is open. */
  void open(String caller, int front, StoreServer server, int port) {
    Direction forth = new Direction(caller, server.address());
    Direction back = new Direction(server.address(), caller);
    Door door = new Door(caller, front);
    try {
      if (!valves.containsKey(door)) {
        valves.put(
            door,
            new Valve(
                ipFor(caller), front, port, () -> shut.contains(forth), () -> shut.contains(back)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String ipFor(String caller) {
    if (!callers.contains(caller)) {
      callers.add(caller);
    }
    return "127.0.%d.1".formatted(callers.indexOf(caller));
  }

  /** Writes the hosts file for a client's name or a server's address. */
  Path writeHosts(String caller, Path folder) {
    String near = ipFor(caller);
    StringBuilder hosts =
        new StringBuilder(CLIENTS.contains(caller) ? near : "127.0.0.1").append(" localhost\n");
    serverByHost.forEach(
        (host, server) ->
            hosts.append("%s %s\n".formatted(server.equals(caller) ? "127.0.0.1" : near, host)));
    return ScratchFiles.write(folder.resolve("hosts-" + caller), hosts.toString());
  }

  /** Holds back what one end sends to the other. A server goes by its address. */
  void shut(String from, String to) {
    shut.add(new Direction(from, to));
  }

  void cut(String one, String other) {
    shut(one, other);
    shut(other, one);
  }

  /** Closes all connections that the caller has made. */
  void hangUp(String caller) {
    try {
      for (Map.Entry<Door, Valve> valve : valves.entrySet()) {
        if (valve.getKey().caller().equals(caller)) {
          valve.getValue().hangUp();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Lets all that was held back arrive, as TCP does after a partition. */
  void heal() {
    shut.clear();
  }

  @Override
  public void close() throws IOException {
    for (Valve valve : valves.values()) {
      valve.close();
    }
  }
}
