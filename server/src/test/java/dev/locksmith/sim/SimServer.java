package dev.locksmith.sim;

import static dev.locksmith.sim.World.MILLI;
import static dev.locksmith.sim.World.SECOND;

import dev.locksmith.server.log.Entry;
import dev.locksmith.server.log.LogFormat;
import dev.locksmith.server.node.Host;
import dev.locksmith.server.node.Limits;
import dev.locksmith.server.node.Node;
import dev.locksmith.server.node.NodeProbe;
import dev.locksmith.server.node.Observer;
import dev.locksmith.spi.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** One member: the production node, on simulated clocks and the simulated log. */
final class SimServer implements Host, Observer {
  private static final Limits LIMITS = new Limits(1000, 1000, 1000, 1000, 1000, 1 << 30);

  final Address address;
  final List<SimConnection> connections = new ArrayList<>();
  Actor actor;
  Node node;

  /** Until then it hears nothing of the log, and nothing that it proposes commits. */
  long isolatedUntil;

  /** The name granted last in the current event. A grant that is only sent again leaves none. */
  String justGranted;

  private final Simulation simulation;
  private final World world;
  private int applied;
  private byte[] snapshot;
  private int snapshotIndex;
  private boolean toldElected;

  SimServer(Simulation simulation, String name) {
    this.simulation = simulation;
    world = simulation.world;
    address = new Address(name, 9000);
    start();
  }

  void start() {
    actor = new Actor(world, address.host());
    node = new Node(this, LIMITS, this);
    toldElected = false;
    applied = snapshotIndex;
    try {
      if (snapshot != null) {
        node.restore(LogFormat.decodeSnapshot(snapshot));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    actor.after(0, this::tick);
  }

  private void tick() {
    if (toldElected || node.isLeading()) {
      handle(node::tick);
    }
    actor.after(2 * Node.TICK_MILLIS * MILLI, this::tick);
  }

  /** A crash of the process resets its connections; one of the host leaves them silent. */
  void crash() {
    if (!actor.alive) {
      return;
    }
    world.trace(() -> actor.name + " crashes");
    actor.alive = false;
    boolean silently = world.chance(0.3);
    for (SimConnection connection : connections) {
      world.after(silently ? 3 * SECOND : 0, connection::reset);
    }
    connections.clear();
  }

  boolean isUp() {
    return actor.alive && !actor.isPaused() && world.now() >= isolatedUntil;
  }

  boolean isAboutToLead() {
    return toldElected && !node.isLeading();
  }

  boolean isDeposed() {
    return node.isLeading() && NodeProbe.epoch(node) < simulation.log.state.epoch();
  }

  boolean leadsNow() {
    return actor.alive && node.isLeading() && !isDeposed();
  }

  /** Passes an event to the node, with the checker looking before and after. */
  void handle(Runnable event) {
    simulation.checker.look(this);
    justGranted = null;
    event.run();
    simulation.checker.look(this);
  }

  void catchUp() {
    List<Entry> entries = simulation.log.entries;
    while (isUp() && applied < entries.size()) {
      Entry entry = entries.get(applied++);
      handle(() -> node.applied(entry));
      if (world.chance(0.02)) {
        world.saw(Schedule.HOLD_IN_A_SNAPSHOT, node.load().timedHolds() > 0);
        snapshot = node.snapshot();
        snapshotIndex = applied;
      }
    }
  }

  void elected() {
    catchUp();
    toldElected = true;
    handle(node::elected);
  }

  void following() {
    toldElected = false;
    handle(node::following);
  }

  @Override
  public void granted(String name, String owner, long waitedNanos) {
    justGranted = name;
  }

  @Override
  public void expired(String owner) {
    for (SimClient client : simulation.clients) {
      client.tap.expired |= client.actor.name.equals(owner);
    }
  }

  @Override
  public long nanoTime() {
    return actor.nanoTime();
  }

  @Override
  public long wallMicros() {
    return actor.now().wallMillis() * 1000;
  }

  @Override
  public long random() {
    return world.random.nextLong();
  }

  @Override
  public String advertisedAddress() {
    return address.toString();
  }

  @Override
  public void propose(Entry entry) {
    simulation.log.propose(this, entry);
  }

  @Override
  public boolean isSoleMember() {
    return simulation.servers.size() == 1;
  }
}
