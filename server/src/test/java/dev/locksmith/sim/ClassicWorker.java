package dev.locksmith.sim;

import static dev.locksmith.sim.World.MILLI;
import static dev.locksmith.sim.World.SECOND;

import dev.locksmith.protocol.ServerMessage;
import dev.locksmith.spi.Sharing;

/**
 * A classic client. It has no deadline, so all that it is promised is that the server closes its
 * connection before the lock goes to another. It counts as holding until then.
 */
final class ClassicWorker implements SimConnection.Peer {
  private final Simulation simulation;
  private final World world;
  private final Actor actor;
  private final String name;
  private SimConnection current;
  private SimConnection holdingOn;

  ClassicWorker(Simulation simulation, String name) {
    this.simulation = simulation;
    this.name = name;
    world = simulation.world;
    actor = new Actor(world, "classic");
    actor.after(world.between(MILLI, 5 * SECOND), this::connect);
  }

  private void connect() {
    if (world.stormy) {
      current = new SimConnection(this, world.pick(simulation.servers), 0, true);
      send(ServerMessage.Type.ACQUIRE);
    }
  }

  private void send(ServerMessage.Type type) {
    current.toServer((node, admitted) -> node.received(admitted, new ServerMessage(type, name)));
  }

  @Override
  public Actor actor() {
    return actor;
  }

  @Override
  public long blockedUntil(SimServer server, boolean towardsServer) {
    return 0;
  }

  @Override
  public void received(SimConnection connection, Object granted) {
    if (connection != current) {
      return;
    }
    holdingOn = connection;
    simulation.checker.acquired(
        new Checker.Holder(
            actor,
            name,
            Sharing.EXCLUSIVE,
            0,
            () -> holdingOn == connection && !connection.isClosedAtServer()));
    actor.after(world.between(10 * MILLI, 15 * SECOND), () -> release(connection));
  }

  private void release(SimConnection connection) {
    if (connection != current) {
      return;
    }
    holdingOn = null;
    simulation.checker.finished(actor, name);
    send(ServerMessage.Type.RELEASE);
    if (world.stormy && world.chance(0.7)) {
      send(ServerMessage.Type.ACQUIRE);
    } else {
      connection.closeFromClient();
      closed(connection);
    }
  }

  @Override
  public void closed(SimConnection connection) {
    if (connection == current) {
      current = null;
      holdingOn = null;
      simulation.checker.finished(actor, name);
      actor.after(world.between(10 * MILLI, SECOND), this::connect);
    }
  }
}
