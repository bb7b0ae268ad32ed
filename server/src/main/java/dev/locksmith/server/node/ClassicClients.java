package dev.locksmith.server.node;

import dev.locksmith.protocol.ServerMessage;
import dev.locksmith.protocol.Sharing;
import dev.locksmith.server.log.Change;
import dev.locksmith.server.log.SessionRecord;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Clients of the classic protocol, whose locks last as long as their connections.
 *
 * <p>They cannot re-assert, so they all ride on one logged session that covers every name, and the
 * next leader waits out its ttl. A leader that goes unconfirmed closes them well inside that time.
 */
final class ClassicClients {
  private static final int TTL_MILLIS = 10_000;
  private static final long CONFIRM_EVERY = TimeUnit.SECONDS.toNanos(1);
  private static final long SERVE_UNCONFIRMED = TimeUnit.MILLISECONDS.toNanos(TTL_MILLIS / 2);

  /** Spares clients that connect for each lock two log entries each time. */
  private static final long LINGER = TimeUnit.SECONDS.toNanos(1);

  private final Leadership leader;
  private final Set<Session> clients = new LinkedHashSet<>();
  private final List<Connection> parked = new ArrayList<>();
  private final List<Session> evicted = new ArrayList<>();
  private @Nullable SessionRecord ride;
  private boolean openingRide;
  private boolean confirming;
  private long confirmedAt;
  private long lastInUseAt;
  private long lastTicketId;

  ClassicClients(Leadership leader) {
    this.leader = leader;
  }

  void admit(Connection connection) {
    if (ride != null) {
      SessionRecord own =
          new SessionRecord(ride.id(), 0, TTL_MILLIS, connection.link.remoteAddress(), List.of());
      lastInUseAt = leader.host.nanoTime();
      Session session = new Session(own, true, lastInUseAt);
      session.attach(connection, 0);
      clients.add(session);
      connection.link.setReading(true);
      return;
    }
    parked.add(connection);
    if (!openingRide) {
      openRide();
    }
  }

  private void openRide() {
    SessionRecord record = leader.sessions.newRecord(TTL_MILLIS, "classic clients", List.of());
    long proposedAt = leader.host.nanoTime();
    openingRide = true;
    leader.proposals.commit(
        new Change.PutSession(record),
        () -> {
          openingRide = false;
          ride = record;
          confirmedAt = proposedAt;
          lastInUseAt = proposedAt;
          parked.stream().filter(connection -> !connection.closed).forEach(this::admit);
          parked.clear();
        });
  }

  void received(Session session, ServerMessage message) {
    Ticket holder = leader.grants.table.firstHolder(message.lockTag());
    boolean own = holder != null && holder.session == session;
    if (message.type() == ServerMessage.Type.ACQUIRE) {
      if (own) {
        punish(session, Observer.Rejection.UNNECESSARY_ACQUIRE);
      } else {
        acquire(session, message.lockTag());
      }
    } else if (holder == null) {
      punish(session, Observer.Rejection.UNNECESSARY_RELEASE);
    } else if (own) {
      leader.grants.drop(holder);
    } else {
      punish(session, Observer.Rejection.BAD_MANNERS);
    }
  }

  private void acquire(Session session, String name) {
    String limit = leader.grants.limitReached(session, name, true);
    if (limit != null) {
      leader.observer.rejected(Observer.Rejection.LIMIT);
      disconnect(session, limit);
      return;
    }
    Ticket ticket = new Ticket(name, Sharing.EXCLUSIVE, leader.eventAt);
    leader.grants.join(session, ++lastTicketId, ticket);
    leader.grants.enqueue(session, ticket, 0);
  }

  private void punish(Session session, Observer.Rejection offence) {
    leader.observer.rejected(offence);
    disconnect(session, offence.name().toLowerCase(Locale.ROOT));
  }

  private void disconnect(Session session, String reason) {
    hangUp(session, reason);
    leader.grants.dropAll(session.tickets.toList());
  }

  void closed(Session session) {
    disconnect(session, "closed by the client");
  }

  /** Closing is the only way to tell a classic holder, which then gets a ttl to stop. */
  void evict(Session session) {
    if (clients.contains(session)) {
      hangUp(session, "evicted");
      keepLocksForATtl(session);
    }
  }

  private void hangUp(Session session, String reason) {
    clients.remove(session);
    if (session.connection != null) {
      session.connection.close(reason);
      session.detach();
    }
  }

  private void keepLocksForATtl(Session session) {
    session.lastHeardAt = leader.host.nanoTime();
    evicted.add(session);
    leader.grants.dropWaiters(session.tickets.toList());
  }

  void closeIfUnconfirmed() {
    if (!clients.isEmpty()
        && leader.eventAt - confirmedAt > SERVE_UNCONFIRMED
        && !leader.host.isSoleMember()) {
      hangUpAll("this member can no longer confirm that it leads").forEach(this::keepLocksForATtl);
    }
  }

  /** Ends the ride, so that the next leader need not wait for it. */
  void closeAll() {
    parked.forEach(connection -> connection.close("the server is stopping"));
    hangUpAll("the server is stopping").forEach(this::closed);
    leader.proposals.afterEarlierChanges(this::endRideIfUnused);
  }

  private List<Session> hangUpAll(String reason) {
    List<Session> all = List.copyOf(clients);
    all.forEach(session -> hangUp(session, reason));
    return all;
  }

  void tick() {
    long now = leader.host.nanoTime();
    for (Session session : evicted.stream().filter(each -> each.isOverdue(now)).toList()) {
      evicted.remove(session);
      closed(session);
    }
    if (!clients.isEmpty()) {
      lastInUseAt = now;
    } else if (now - lastInUseAt > LINGER) {
      endRideIfUnused();
    }
    if (ride != null && !confirming && now - confirmedAt > CONFIRM_EVERY) {
      confirming = true;
      leader.proposals.confirm(
          () -> {
            confirming = false;
            confirmedAt = now;
          });
    }
  }

  private void endRideIfUnused() {
    if (ride != null && clients.isEmpty() && evicted.isEmpty()) {
      leader.proposals.commit(new Change.EndSession(ride.id()), () -> {});
      ride = null;
    }
  }
}
