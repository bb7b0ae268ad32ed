package dev.locksmith.server.node;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One session's tickets by number. The tickets are its chains, where a {@code HashMap} would add a
 * node and a boxed key to each: a fifth of what a held lock costs.
 */
final class TicketMap {
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  private @Nullable Ticket[] buckets = new Ticket[2];
  private int size;

  int size() {
    return size;
  }

  @Nullable Ticket get(long id) {
    Ticket ticket = buckets[bucketOf(id)];
    while (ticket != null && ticket.id != id) {
      ticket = ticket.nextInBucket;
    }
    return ticket;
  }

  /** The ticket's number must not be in the map. */
  void add(Ticket ticket) {
    if (size == buckets.length) {
      List<Ticket> all = toList();
      buckets = new Ticket[2 * size];
      all.forEach(this::link);
    }
    link(ticket);
    size++;
  }

  /** The ticket must be in the map. */
  void remove(Ticket ticket) {
    int bucket = bucketOf(ticket.id);
    Ticket before = buckets[bucket];
    while (before != null && before.nextInBucket != ticket) {
      before = before.nextInBucket;
    }
    if (before == null) {
      buckets[bucket] = ticket.nextInBucket;
    } else {
      before.nextInBucket = ticket.nextInBucket;
    }
    ticket.nextInBucket = null;
    size--;
  }

  List<Ticket> toList() {
    List<Ticket> all = new ArrayList<>(size);
    for (Ticket first : buckets) {
      for (Ticket ticket = first; ticket != null; ticket = ticket.nextInBucket) {
        all.add(ticket);
      }
    }
    return all;
  }

  private void link(Ticket ticket) {
    int bucket = bucketOf(ticket.id);
    ticket.nextInBucket = buckets[bucket];
    buckets[bucket] = ticket;
  }

  private int bucketOf(long id) {
    return (int) ((id * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(buckets.length - 1));
  }
}
