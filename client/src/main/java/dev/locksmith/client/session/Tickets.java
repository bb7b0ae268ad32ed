package dev.locksmith.client.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** All that a session holds, awaits and is releasing: what it re-asserts on each connection. */
final class Tickets {
  /** A grant wakes its waiter, so asking again only shows whether the server still answers. */
  static final Attempt QUEUED = Attempt.undecided("the lock is awaited", Duration.ofMillis(800));

  private static final Attempt RECOVERING =
      Attempt.undecided("the lock server is waiting for earlier holders", Duration.ofMillis(100));

  private final Map<Long, Ticket> byId = new LinkedHashMap<>();
  private final Map<Long, CompletableFuture<Boolean>> releasing = new LinkedHashMap<>();
  private final Transport transport;
  private final Effects effects;
  private long lastId;

  Tickets(Transport transport, Effects effects) {
    this.transport = transport;
    this.effects = effects;
  }

  boolean isEmpty() {
    return byId.isEmpty() && releasing.isEmpty();
  }

  CompletableFuture<Attempt> ask(Ticket ticket, boolean willWait, long now) {
    if (ticket.id == 0) {
      ticket.id = ++lastId;
      ticket.sinceNanos = now;
      ticket.queued = willWait;
      byId.put(ticket.id, ticket);
    }
    transport.send(new Request.Acquire(ticket.id, ticket.claim.name(), ticket.sharing(), willWait));
    if (willWait) {
      return completedFuture(QUEUED);
    }
    ticket.asked = new CompletableFuture<>();
    return ticket.asked;
  }

  /** The server may grant the lock on as soon as it reads a release, so forget it first. */
  long forget(Ticket ticket) {
    long id = ticket.id;
    byId.remove(id);
    ticket.id = 0;
    ticket.token = 0;
    ticket.place = 0;
    ticket.revoked = false;
    return id;
  }

  /**
   * A claim that is already forgotten gets a new number: the answer then vouches for the resume.
   */
  CompletableFuture<Boolean> release(long forgottenId) {
    long id = forgottenId != 0 ? forgottenId : ++lastId;
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    releasing.put(id, released);
    transport.send(new Request.Release(id));
    return released;
  }

  void reassert(long now) {
    for (Ticket ticket : byId.values()) {
      long age = TimeUnit.NANOSECONDS.toMillis(now - ticket.sinceNanos);
      transport.send(
          new Request.Reassert(
              ticket.id, ticket.claim.name(), ticket.sharing(), ticket.token, ticket.place, age));
    }
    transport.send(new Request.Reasserted());
  }

  /** Takes the grant as the engine should see it. */
  void granted(long claim, Attempt.Granted grant, long now) {
    Ticket ticket = byId.get(claim);
    if (ticket != null) {
      ticket.token = grant.token();
      ticket.sinceNanos = now;
      answer(ticket, grant);
    }
  }

  void released(long claim) {
    CompletableFuture<Boolean> released = releasing.remove(claim);
    if (released != null) {
      effects.complete(released, true);
    }
  }

  void queued(Response.Queued queued) {
    Ticket ticket = byId.get(queued.claim());
    if (ticket != null) {
      ticket.place = queued.place();
    }
  }

  void busy(long claim) {
    Ticket ticket = byId.get(claim);
    if (ticket != null) {
      forget(ticket);
      answer(ticket, Attempt.busy());
    }
  }

  void undecided(long claim) {
    Ticket ticket = byId.get(claim);
    if (ticket != null) {
      if (!ticket.queued) {
        forget(ticket);
      }
      answer(ticket, RECOVERING);
    }
  }

  void denied(long claim, StoreException refusal) {
    Ticket ticket = byId.get(claim);
    if (ticket != null) {
      forget(ticket);
      ticket.denial = refusal;
      fail(ticket, refusal);
    }
  }

  void revoked(long claim) {
    Ticket ticket = byId.get(claim);
    if (ticket != null) {
      ticket.revoked = true;
      effects.add(ticket.claim::wake);
    }
  }

  /** Holders and waiters carry over to the next connection. A single attempt does not. */
  void disconnected(StoreException failure) {
    for (Ticket ticket : List.copyOf(byId.values())) {
      if (ticket.token == 0 && !ticket.queued) {
        forget(ticket);
      }
      if (ticket.asked != null) {
        fail(ticket, failure);
      }
    }
    releasing.values().forEach(released -> effects.fail(released, failure));
    releasing.clear();
  }

  /** Holders find that they have lost, and waiters queue again. */
  void sessionEnded(StoreException failure) {
    for (Ticket ticket : new ArrayList<>(byId.values())) {
      forget(ticket);
      fail(ticket, failure);
    }
    releasing.values().forEach(released -> effects.complete(released, true));
    releasing.clear();
  }

  private void answer(Ticket ticket, Attempt attempt) {
    if (ticket.asked == null) {
      effects.add(ticket.claim::wake);
    } else {
      effects.complete(ticket.asked, attempt);
      ticket.asked = null;
    }
  }

  private void fail(Ticket ticket, StoreException failure) {
    if (ticket.asked == null) {
      effects.add(ticket.claim::wake);
    } else {
      effects.fail(ticket.asked, failure);
      ticket.asked = null;
    }
  }
}
