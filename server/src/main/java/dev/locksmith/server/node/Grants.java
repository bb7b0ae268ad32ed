package dev.locksmith.server.node;

import dev.locksmith.protocol.ClientMessage;
import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.protocol.Sharing;
import dev.locksmith.server.log.LoggedSession;
import dev.locksmith.server.table.GrantTable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Acquire and release, on the leader's table. Inside a session's scope they need no log entry. */
final class Grants implements GrantTable.Arbiter<SessionClaim> {
  /** The heap that a claim takes beside its name, at the most. */
  private static final int CLAIM_BYTES = 250;

  /** Places carry the epoch above this bit, so that earlier leaders' waiters stay ahead. */
  private static final int PLACE_BITS = 40;

  final GrantTable<SessionClaim> table = new GrantTable<>(this);

  private final Leadership leader;
  private final Tokens tokens;
  private long lastPlace;
  private long tableBytes;
  private int waiting;
  private int leases;

  Grants(Leadership leader) {
    this.leader = leader;
    tokens = new Tokens(leader.host, leader.log, leader.proposals, table::advanceAll);
    lastPlace = leader.log.epoch() << PLACE_BITS;
  }

  int waiting() {
    return waiting;
  }

  int leases() {
    return leases;
  }

  void acquire(ClientConnection from, ServedSession session, Request.Acquire request) {
    SessionClaim claim = session.claims.get(request.claim());
    if (claim != null) {
      askVerdict(session, claim);
      return;
    }
    if (!leader.permissions.mayLock(from, request.name())) {
      String refusal = leader.permissions.refuse(from, "lock", request.name());
      session.send(new Response.Denied(request.claim(), refusal));
      return;
    }
    String limit = limitReached(session, request.name(), request.willWait());
    if (limit != null) {
      leader.observer.rejected(Observer.Rejection.LIMIT);
      session.send(new Response.Denied(request.claim(), limit));
      return;
    }
    SessionClaim added = new SessionClaim(request.name(), request.sharing(), leader.eventAt);
    added.willWait = request.willWait();
    join(session, request.claim(), added);
    enqueue(session, added, 0);
  }

  /**
   * Returns the limit that one more claim would pass, in words for the client, or null if there is
   * none.
   */
  @Nullable String limitReached(ServedSession session, String name, boolean willWait) {
    Limits limits = leader.limits;
    if (session.claims.size() >= limits.locksPerClient()) {
      return "one client may hold or await at most " + limits.locksPerClient() + " locks";
    }
    if (willWait
        && session.waiting >= limits.waitersPerClient()
        && table.firstHolder(name) != null) {
      return "one client may await at most " + limits.waitersPerClient() + " locks";
    }
    return tableBytes >= limits.tableBytes() ? "the server has no heap left for more locks" : null;
  }

  /** Adds the claim to the session, under the number that the client gave it. */
  void join(ServedSession session, long id, SessionClaim claim) {
    claim.session = session;
    claim.id = id;
    session.claims.add(claim);
    count(session, claim, 1);
  }

  /**
   * Queues a claim, once its name is in the session's logged scope.
   *
   * @param earlierPlace the place that an earlier leader gave it, or 0 to queue it last
   */
  void enqueue(ServedSession session, SessionClaim claim, long earlierPlace) {
    if (!session.grantable.covers(claim.name) || session.awaitingScope.has(claim.name)) {
      if (session.awaitingScope.addAndIsFirst(claim)) {
        leader.sessionNotes.widen(
            session,
            claim.name,
            () ->
                session.awaitingScope.take(claim.name).forEach(each -> enqueue(session, each, 0)));
      }
      return;
    }
    table.enqueue(claim.name, claim, earlierPlace != 0 ? earlierPlace : ++lastPlace);
    if (!claim.isWaiting() || session.classic) {
      return;
    }
    if (claim.willWait) {
      tellPlace(session, claim);
    } else {
      giveVerdict(session, claim, false);
    }
  }

  void tellPlace(ServedSession session, SessionClaim claim) {
    ClientConnection listener = session.listener();
    if (listener != null) {
      listener.link.sendLazily(new Response.Queued(claim.id, claim.place()));
    }
  }

  /**
   * Answers a waiter whose time is up. If it has been granted the lock meanwhile, that grant is the
   * answer.
   */
  private void askVerdict(ServedSession session, SessionClaim claim) {
    if (claim.isWaiting()) {
      giveVerdict(session, claim, true);
    } else {
      claim.willWait = false;
    }
  }

  private void giveVerdict(ServedSession session, SessionClaim claim, boolean hasPlace) {
    boolean taken = mayGrant(claim.name) || table.isShutOut(claim.name, claim.sharing);
    if (taken || !hasPlace) {
      drop(claim);
    }
    ClientConnection asker = session.connection;
    if (asker != null && taken) {
      // A deposed leader's table is out of date, and its "busy" could make every host skip a job.
      leader.proposals.confirm(() -> asker.send(new Response.Busy(claim.id)));
    } else if (asker != null) {
      asker.send(new Response.Undecided(claim.id));
    }
  }

  void release(ServedSession session, long id) {
    SessionClaim claim = session.claims.get(id);
    if (claim != null) {
      drop(claim);
    }
    session.send(new Response.Released(id));
  }

  /** Ends a claim's lease or its wait. A claim with a timed hold stays in the table. */
  void drop(SessionClaim claim) {
    ServedSession session = claim.session;
    if (session == null) {
      return;
    }
    leave(session, claim);
    if (claim.isHolding()) {
      leader.observer.released(
          claim.name, session.logged.owner(), leader.eventAt - claim.sinceNanos);
    }
    if (!leader.holds.keeps(claim)) {
      table.remove(claim);
    }
    if (!leader.recovery.isOver() && table.waiters(claim.name) == 0) {
      leader.recovery.forget(claim.name);
    }
  }

  /**
   * Drops the claims, waiters first, or a session's waiter would be granted the lock that its
   * holder is giving up.
   */
  void dropAll(List<SessionClaim> claims) {
    dropWaiters(claims);
    claims.forEach(this::drop);
  }

  /**
   * Drops the claims that wait. One that is granted because a waiter ahead of it was dropped is
   * kept.
   */
  void dropWaiters(List<SessionClaim> claims) {
    claims.stream().filter(claim -> !claim.isHolding()).forEach(this::drop);
  }

  private void leave(ServedSession session, SessionClaim claim) {
    session.claims.remove(claim);
    session.awaitingScope.remove(claim);
    claim.session = null;
    count(session, claim, -1);
  }

  private void count(ServedSession session, SessionClaim claim, int change) {
    tableBytes += change * (CLAIM_BYTES + GrantTable.bytesOf(claim.name));
    if (claim.isHolding()) {
      leases += change;
    } else {
      waiting += change;
      session.waiting += change;
    }
  }

  /** Stops waiting for a session of an earlier leader, and grants what it was holding back. */
  void accountFor(LoggedSession session) {
    leader.recovery.accountFor(session).forEach(table::advance);
  }

  @Override
  public boolean mayGrant(String name) {
    return tokens.hasNext() && !leader.recovery.holdsBack(name);
  }

  @Override
  public long nextToken() {
    return tokens.next();
  }

  @Override
  public void granted(SessionClaim claim) {
    ServedSession session = Objects.requireNonNull(claim.session);
    leader.observer.granted(claim.name, session.logged.owner(), leader.eventAt - claim.sinceNanos);
    claim.sinceNanos = leader.eventAt;
    waiting--;
    session.waiting--;
    leases++;
    ClientConnection listener = session.listener();
    if (listener != null && session.classic) {
      listener.link.send(new ClientMessage(claim.name));
    } else if (listener != null) {
      listener.link.send(new Response.Granted(claim.id, claim.token()));
    }
  }

  @Override
  public void disagreed(SessionClaim claim, int holdersSharing) {
    ServedSession session = Objects.requireNonNull(claim.session);
    leave(session, claim);
    session.send(
        new Response.Denied(
            claim.id,
            "the lock is held as %s, not as %s"
                .formatted(describe(holdersSharing), describe(claim.sharing))));
  }

  private static String describe(int sharing) {
    return sharing == Sharing.SHARED ? "a shared lock" : "a semaphore of " + sharing + " permits";
  }
}
