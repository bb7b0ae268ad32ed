package dev.locksmith.server.node;

import dev.locksmith.server.table.Claim;
import org.jspecify.annotations.Nullable;

/** A client's claim. Once granted, it stays in the table while its lease or its hold lasts. */
final class Ticket extends Claim {
  final String name;

  /** Null once the lease or the wait is over. */
  @Nullable Session session;

  /** The client's number for it. */
  long id;

  /** When it began to wait, and later when it was granted. */
  long sinceNanos;

  /** Belongs to its session's {@link TicketMap}. */
  @Nullable Ticket nextInBucket;

  boolean willWait;
  boolean revoked;

  Ticket(String name, int sharing, long sinceNanos) {
    super(sharing);
    this.name = name;
    this.sinceNanos = sinceNanos;
  }
}
