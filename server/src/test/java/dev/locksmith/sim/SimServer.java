package dev.locksmith.sim;

import static dev.locksmith.sim.World.MILLI;
import static dev.locksmith.sim.World.SECOND;

import dev.locksmith.protocol.Frames;
import dev.locksmith.server.log.Entry;
import dev.locksmith.server.log.LogFormat;
import dev.locksmith.server.log.LogState;
import dev.locksmith.server.node.Host;
import dev.locksmith.server.node.Limits;
import dev.locksmith.server.node.NodeProbe;
import dev.locksmith.server.node.Observer;
import dev.locksmith.server.node.ServerNode;
import dev.locksmith.server.node.UpgradeObstacle;
import dev.locksmith.spi.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** One member: the production node, on simulated clocks and the simulated log. */
final class SimServer implements Host, Observer {
  private static final Limits LIMITS =
      new Limits(1000, 1000, 1000, 1000, 1000, 1 << 30, 1000, 1 << 20);

  static final String OLD_MEMBER = "upgrade a member";

  final Address address;
  final List<SimConnection> connections = new ArrayList<>();
  Actor actor;
  ServerNode node;
  int protocolVersion = Frames.VERSION;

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
    node = new ServerNode(this, LIMITS, this);
    toldElected = false;
    applied = snapshotIndex;
    try {
      if (snapshot != null) {
        LogState state = LogFormat.decodeSnapshot(snapshot);
        world.saw(Schedule.RECORD_FROM_A_SNAPSHOT, !state.records().isEmpty());
        node.restore(state);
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
    actor.after(2 * ServerNode.TICK_MILLIS * MILLI, this::tick);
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

  /** An epoch of its own that commits late deposes no sole server, since nobody else can grant. */
  boolean isDeposed() {
    return !isSoleMember()
        && node.isLeading()
        && NodeProbe.epoch(node) < simulation.log.state.epoch();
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
      if (simulation.log.unapplied.remove(applied)) {
        simulation.records.tookEffect(entries.get(applied));
      }
      Entry entry = entries.get(applied++);
      handle(() -> node.applied(entry));
      if (world.chance(0.02)) {
        world.saw(Schedule.HOLD_IN_A_SNAPSHOT, node.load().timedHolds() > 0);
        snapshot = node.snapshot();
        snapshotIndex = applied;
        simulation.records.stored(snapshot);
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
    if (!entry.changes().isEmpty()) {
      simulation.records.stored(LogFormat.encode(entry));
    }
    simulation.log.propose(this, entry);
  }

  @Override
  public void prepareMembers(long epoch) {
    actor.after(
        world.between(MILLI, SECOND),
        () -> {
          boolean someAreOld = world.now() < simulation.upgradedAt;
          boolean pledged = !someAreOld && simulation.servers.stream().allMatch(SimServer::isUp);
          simulation.records.membersPledged |= pledged;
          UpgradeObstacle obstacle =
              new UpgradeObstacle(someAreOld ? OLD_MEMBER : "start a member", someAreOld);
          handle(() -> node.membersPrepared(epoch, pledged ? null : obstacle));
        });
  }

  @Override
  public boolean isSoleMember() {
    return simulation.servers.size() == 1;
  }
}
