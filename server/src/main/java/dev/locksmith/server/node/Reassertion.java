package dev.locksmith.server.node;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Brings the table in line with what a reconnected client says it holds and awaits, and tells the
 * client what it has missed.
 */
final class Reassertion {
  private final Leadership leader;
  private final Session session;

  Reassertion(Leadership leader, Session session) {
    this.leader = leader;
    this.session = session;
  }

  void complete(Connection from, List<Request.Reassert> claims) {
    Set<Long> stated = new HashSet<>();
    claims.forEach(claim -> stated.add(claim.claim()));
    leader.grants.dropAll(
        session.tickets.toList().stream().filter(ticket -> !stated.contains(ticket.id)).toList());
    from.reasserted = null;
    for (Request.Reassert claim : claims) {
      Ticket known = session.tickets.get(claim.claim());
      if (known != null) {
        catchUp(known, claim);
      } else if (claim.token() != 0) {
        restoreHolder(claim);
      } else {
        restoreWaiter(claim);
      }
    }
    leader.grants.accountFor(session.logged);
  }

  private void catchUp(Ticket ticket, Request.Reassert claim) {
    ticket.willWait = true;
    if (ticket.isWaiting()) {
      leader.grants.tellPlace(session, ticket);
    } else if (ticket.isHolding() && claim.token() == 0) {
      session.send(new Response.Granted(ticket.id, ticket.token()));
    }
    if (ticket.revoked) {
      session.send(new Response.Revoked(ticket.id));
    }
  }

  private void restoreHolder(Request.Reassert claim) {
    Ticket ticket = leader.holds.ticketWith(claim.token());
    boolean kept = leader.recovery.awaits(session.logged) && session.logged.covers(claim.name());
    if (!kept
        || (ticket != null && (ticket.session != null || !ticket.name.equals(claim.name())))) {
      // The name was not kept for this session, so only a faulty client can say that it holds it.
      session.send(new Response.Revoked(claim.claim()));
      return;
    }
    if (ticket == null) {
      ticket = newTicket(claim);
      leader.grants.table.restore(claim.name(), ticket, claim.token());
    }
    leader.grants.join(session, claim.claim(), ticket);
  }

  private void restoreWaiter(Request.Reassert claim) {
    Ticket ticket = newTicket(claim);
    ticket.willWait = true;
    leader.grants.join(session, claim.claim(), ticket);
    leader.grants.enqueue(session, ticket, claim.place());
  }

  private Ticket newTicket(Request.Reassert claim) {
    long since = leader.eventAt - TimeUnit.MILLISECONDS.toNanos(claim.ageMillis());
    return new Ticket(claim.name(), claim.sharing(), since);
  }
}
