package dev.locksmith.server.node;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.protocol.ServerMessage;
import dev.locksmith.server.log.Change;
import dev.locksmith.server.log.Entry;
import dev.locksmith.server.log.LogFormat;
import dev.locksmith.server.log.LogState;
import dev.locksmith.server.log.LoggedHold;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One member of a cluster, as a state machine: every event of the network, the log and the clock
 * enters here. It is not thread-safe, so callers hold its monitor. docs/architecture.md gives the
 * rules that keep it safe.
 */
public final class ServerNode {
  /** How often to call {@link #tick}. */
  public static final long TICK_MILLIS = 50;

  private static final long PARK_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** What a leader has now; all zero on another member. */
  public record Load(int leases, int waiters, int timedHolds, int records, long recordBytes) {}

  private final Host host;
  private final Limits limits;
  private final Observer observer;
  private final Set<ClientConnection> connections = new LinkedHashSet<>();
  private LogState log = new LogState();

  /** True until the log first says who leads. Connections are parked until then. */
  private boolean starting = true;

  private boolean elected;
  private boolean retiring;
  private @Nullable Long proposedNonce;
  private @Nullable Leadership leadership;

  public ServerNode(Host host, Limits limits, Observer observer) {
    this.host = host;
    this.limits = limits;
    this.observer = observer;
  }

  /** The log has chosen this member. It serves once its own epoch entry has been applied. */
  public void elected() {
    stepDown();
    starting = false;
    elected = true;
    beginEpoch();
  }

  /**
   * Hears that another member leads, or that none does. This news may come late, so safety never
   * rests on it.
   */
  public void following() {
    starting = false;
    elected = false;
    proposedNonce = null;
    stepDown();
    List.copyOf(connections).forEach(this::place);
  }

  /**
   * Hears that a proposal failed or may have. The leader steps down, because only a new epoch
   * ensures that the entry cannot apply later.
   */
  public void lost(Entry entry) {
    if (entry.epoch() == Entry.ANY_EPOCH) {
      proposedNonce = null;
    } else if (entry.epoch() == log.epoch()) {
      stepDown();
    }
  }

  public void applied(Entry entry) {
    if (!log.accepts(entry)) {
      return;
    }
    List<LoggedHold> endedHolds = log.apply(entry);
    if (entry.epoch() == Entry.ANY_EPOCH) {
      stepDown();
      if (proposedNonce != null && proposedNonce == log.epochNonce()) {
        lead();
      }
    } else if (leadership != null) {
      leadership.atEvent().committed(endedHolds);
    }
  }

  /**
   * Ends a {@link Host#prepareMembers}. The members may have changed by a later epoch.
   *
   * @param obstacle null if every member has pledged to read the latest format
   */
  public void membersPrepared(long epoch, @Nullable UpgradeObstacle obstacle) {
    if (leadership != null && epoch == log.epoch()) {
      leadership.atEvent().formatSwitch.membersPrepared(obstacle);
    }
  }

  /** Returns the format that the applied log has switched to. */
  public int logFormat() {
    return log.format();
  }

  /** Returns the cluster's identity, or 0 if no entry has been applied. */
  public long cluster() {
    return log.cluster();
  }

  public byte[] snapshot() {
    return LogFormat.encode(log);
  }

  public void restore(LogState snapshot) {
    stepDown();
    log = snapshot;
  }

  public void tick() {
    if (leadership != null) {
      leadership.atEvent().tick();
      return;
    }
    if (elected && proposedNonce == null) {
      beginEpoch();
    }
    long now = host.nanoTime();
    for (ClientConnection parked : connections) {
      if (now - parked.arrivedAt > PARK_NANOS) {
        parked.refuse(false, "the server is not ready");
      }
    }
  }

  /**
   * Takes a client that has said hello, or has sent its first classic byte. A classic client's link
   * must not read on until the node tells it to.
   */
  public ClientConnection connected(ClientLink link, boolean classic, Admission admission) {
    ClientConnection connection = new ClientConnection(link, admission, classic, host.nanoTime());
    connections.add(connection);
    place(connection);
    return connection;
  }

  /** Ends the client's claims on the names that it may no longer lock. */
  public void rightsChanged(ClientConnection connection) {
    // A connection of an earlier epoch may linger, with claims that are not in this one's table.
    if (leadership != null && connections.contains(connection)) {
      leadership.atEvent().evictions.withdrawForbidden(connection);
    }
  }

  public void received(ClientConnection from, Request request) {
    if (from.closed) {
      return;
    }
    if (leadership != null && from.admitted) {
      leadership.atEvent().received(from, request);
    } else {
      from.refuse(true, "a message came before the greeting");
    }
  }

  public void received(ClientConnection from, ServerMessage message) {
    if (leadership != null) {
      ClassicClients classicClients = leadership.atEvent().classicClients;
      if (from.session != null) {
        classicClients.received(from, from.session, message);
      }
    }
  }

  public void drained(ClientConnection connection) {
    if (leadership != null) {
      leadership.listings.sendWhatIsReady(connection);
    }
  }

  /** Call it once for every connection, whichever side closed it. */
  public void closed(ClientConnection connection) {
    connection.closed = true;
    if (connections.remove(connection) && leadership != null) {
      leadership.atEvent().closed(connection);
    }
  }

  /** Prepares a clean stop, and runs the action when the log has all that the next leader needs. */
  public void retire(Runnable then) {
    retiring = true;
    prepareHandOver(then);
  }

  /**
   * Logs just what each client has, so that the next leader waits for nothing else, and then runs
   * the action. It never runs if this member steps down first.
   */
  public void prepareHandOver(Runnable then) {
    Leadership current = leadership;
    if (current == null) {
      then.run();
      return;
    }
    current.atEvent().classicClients.closeAll();
    current.sessions.settleAll();
    // Twice, because closing the classic clients proposes an entry only after a first commit.
    current.proposals.afterEarlierChanges(() -> current.proposals.afterEarlierChanges(then));
  }

  public boolean isLeading() {
    return leadership != null;
  }

  public Load load() {
    return leadership == null
        ? new Load(0, 0, 0, 0, 0)
        : new Load(
            leadership.grants.leases(),
            leadership.grants.waiting(),
            leadership.holds.count(),
            log.records().size(),
            log.recordBytes());
  }

  @Nullable Leadership leadership() {
    return leadership;
  }

  private void beginEpoch() {
    long nonce = host.random();
    proposedNonce = nonce;
    host.propose(
        new Entry(
            Entry.ANY_EPOCH,
            0,
            List.of(
                new Change.BeginEpoch(nonce, host.advertisedAddress()),
                new Change.ReserveTokens(host.wallMicros()))));
  }

  private void lead() {
    proposedNonce = null;
    leadership = new Leadership(host, log, limits, observer);
    observer.leading(log.epoch(), log.sessions().size());
    List.copyOf(connections).forEach(this::place);
  }

  private void stepDown() {
    if (leadership != null) {
      leadership = null;
      connections.forEach(connection -> connection.close("this member no longer leads"));
      connections.clear();
      observer.steppedDown();
    }
  }

  /** Admits the connection, sends it elsewhere, or leaves it parked. */
  private void place(ClientConnection connection) {
    if (connection.closed) {
      return;
    }
    if (retiring && connection.classic) {
      connection.close("the server is stopping");
    } else if (leadership != null) {
      leadership.atEvent().admit(connection);
    } else if (!starting && !elected) {
      connections.remove(connection);
      if (connection.classic) {
        connection.close("this member does not lead");
      } else {
        String leader = log.leaderAddress();
        connection.send(
            new Response.Redirect(leader.equals(host.advertisedAddress()) ? "" : leader));
      }
    }
  }
}
