package dev.locksmith.sim;

import dev.locksmith.protocol.ClientMessage;
import dev.locksmith.protocol.Frames;
import dev.locksmith.protocol.Response;
import dev.locksmith.server.node.ClientConnection;
import dev.locksmith.server.node.ClientLink;
import dev.locksmith.server.node.Rights;
import dev.locksmith.server.node.ServerNode;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BiConsumer;

/** A connection between a client and one life of a server. What was sent before a close arrives. */
final class SimConnection implements ClientLink {
  /** The client's end. */
  interface Peer {
    Actor actor();

    /** Returns until when it is cut off from the server, in the one direction or the other. */
    long blockedUntil(SimServer server, boolean towardsServer);

    /** Sees a message as the server sends it. */
    default void sent(SimConnection connection, Object message) {}

    void received(SimConnection connection, Object message);

    void closed(SimConnection connection);
  }

  final SimServer server;
  final long number;

  private final Peer peer;
  private final Actor serverLife;
  private final ServerNode node;
  private final Pipe up;
  private final Pipe down;
  private final Queue<BiConsumer<ServerNode, ClientConnection>> unread = new ArrayDeque<>();
  private ClientConnection admitted;
  private boolean reading;
  private boolean closedAtServer;

  SimConnection(Peer peer, SimServer server, long number, boolean classic) {
    this.peer = peer;
    this.server = server;
    this.number = number;
    serverLife = server.actor;
    node = server.node;
    World world = serverLife.world;
    up = new Pipe(world, serverLife, () -> peer.blockedUntil(server, true));
    down = new Pipe(world, peer.actor(), () -> peer.blockedUntil(server, false));
    reading = !classic;
    if (!serverLife.alive) {
      reset();
      return;
    }
    server.connections.add(this);
    up.send(
        () -> {
          world.saw(Schedule.HELLO_TO_A_MEMBER_ABOUT_TO_LEAD, server.isAboutToLead());
          if (!classic && server.protocolVersion > Frames.FIRST_VERSION) {
            send(new Response.Version(server.protocolVersion));
          }
          if (!closedAtServer) {
            server.handle(() -> admitted = node.connected(this, classic, () -> Rights.UNNAMED));
          }
        });
  }

  void toServer(BiConsumer<ServerNode, ClientConnection> message) {
    up.send(
        () -> {
          unread.add(message);
          read();
        });
  }

  private void read() {
    while (reading && !closedAtServer && !unread.isEmpty()) {
      server.handle(() -> unread.remove().accept(node, admitted));
    }
  }

  void closeFromClient() {
    up.send(this::closeAtServer);
  }

  /** Both ends find it broken, each in its own time. */
  void reset() {
    down.send(() -> peer.closed(this));
    up.send(this::closeAtServer);
  }

  private void closeAtServer() {
    closedAtServer = true;
    server.connections.remove(this);
    if (admitted != null) {
      server.handle(() -> node.closed(admitted));
    }
  }

  boolean isClosedAtServer() {
    return closedAtServer || !serverLife.alive;
  }

  private void toClient(Object message) {
    if (!closedAtServer) {
      peer.sent(this, message);
      down.send(() -> peer.received(this, message));
    }
  }

  @Override
  public void send(Response response) {
    toClient(response);
  }

  @Override
  public void send(ClientMessage message) {
    toClient(message);
  }

  @Override
  public void sendLazily(Response response) {
    toClient(response);
  }

  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public void setReading(boolean reading) {
    this.reading = reading;
    serverLife.after(0, this::read);
  }

  @Override
  public void close(String reason) {
    closedAtServer = true;
    down.send(() -> peer.closed(this));
    serverLife.after(0, this::closeAtServer);
  }

  @Override
  public boolean mayAdminister() {
    return true;
  }

  @Override
  public String remoteAddress() {
    return peer.actor().name;
  }
}
