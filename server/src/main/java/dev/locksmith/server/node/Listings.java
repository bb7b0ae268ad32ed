package dev.locksmith.server.node;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers "who holds what". A listing waits until recovery has found the holders, and is then sent
 * as fast as its reader takes it.
 */
final class Listings {
  private static final int MOST_PER_CONNECTION = 1_000;

  static final class Listing {
    private final Request.Describe request;
    private boolean confirmed;
    private @Nullable Iterator<String> names;

    private Listing(Request.Describe request) {
      this.request = request;
    }
  }

  private final Leadership leader;
  private final Set<Connection> readers = new LinkedHashSet<>();

  Listings(Leadership leader) {
    this.leader = leader;
  }

  void add(Connection from, Request.Describe request) {
    if (from.listings.size() >= MOST_PER_CONNECTION) {
      leader.observer.rejected(Observer.Rejection.LIMIT);
      from.send(
          new Response.Failed(
              request.call(), "one client may await at most " + MOST_PER_CONNECTION + " listings"));
      return;
    }
    Listing listing = new Listing(request);
    from.listings.add(listing);
    readers.add(from);
    leader.proposals.confirm(
        () -> {
          listing.confirmed = true;
          pump(from);
        });
  }

  void tick() {
    readers.removeIf(reader -> reader.closed || reader.listings.isEmpty());
    readers.forEach(this::pump);
  }

  void pump(Connection reader) {
    for (Iterator<Listing> listings = reader.listings.iterator(); listings.hasNext(); ) {
      Listing listing = listings.next();
      if (!reader.closed && reader.link.isWritable() && isReady(listing) && send(reader, listing)) {
        listings.remove();
      }
    }
  }

  private boolean isReady(Listing listing) {
    String name = listing.request.name();
    return listing.confirmed
        && (name.isEmpty() ? leader.recovery.isOver() : !leader.recovery.blocks(name));
  }

  /** Returns whether all of it has been sent. */
  private boolean send(Connection reader, Listing listing) {
    Request.Describe request = listing.request;
    if (listing.names == null) {
      boolean all = request.name().isEmpty();
      listing.names = (all ? leader.grants.table.names() : List.of(request.name())).iterator();
    }
    while (listing.names.hasNext()) {
      if (!reader.link.isWritable()) {
        return false;
      }
      for (Ticket holder : leader.grants.table.holders(listing.names.next())) {
        reader.send(row(request.call(), holder));
      }
    }
    reader.send(new Response.Done(request.call(), true));
    return true;
  }

  private Response row(long call, Ticket holder) {
    return new Response.Grant(
        call,
        holder.name,
        holder.sharing,
        leader.holds.ownerOf(holder),
        holder.token(),
        TimeUnit.NANOSECONDS.toMillis(leader.host.nanoTime() - holder.sinceNanos),
        leader.holds.millisLeft(holder),
        leader.grants.table.waiters(holder.name));
  }
}
