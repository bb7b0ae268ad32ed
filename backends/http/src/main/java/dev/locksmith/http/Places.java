package dev.locksmith.http;

import dev.locksmith.spi.Claim;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** This connection's waiters in the store's order, which need not be the order of their calls. */
final class Places {
  private final Map<String, TreeMap<Long, Claim>> byName = new HashMap<>();

  synchronized void enter(Claim claim, long place) {
    leave(claim);
    Ticket.of(claim).place = place;
    byName.computeIfAbsent(claim.name(), name -> new TreeMap<>()).put(place, claim);
  }

  synchronized void leave(Claim claim) {
    Ticket ticket = Ticket.of(claim);
    TreeMap<Long, Claim> waiters = byName.get(claim.name());
    if (waiters != null && waiters.remove(ticket.place, claim) && waiters.isEmpty()) {
      byName.remove(claim.name());
    }
    ticket.place = 0;
  }

  synchronized Optional<Claim> first(String name) {
    return Optional.ofNullable(byName.get(name)).map(waiters -> waiters.firstEntry().getValue());
  }
}
