package dev.locksmith.zookeeper;

import dev.locksmith.spi.Claim;

/** What is kept with a claim. */
final class Ticket {
  /** Whether a node may have been made for it, even if no reply said so. */
  volatile boolean joined;

  /** The path of its node once it has a grant, or empty. */
  volatile String granted = "";

  /** The path whose deletion wakes it, or empty. */
  volatile String awaited = "";

  /** Whether it has set a timed hold, whose node will outlive it. */
  volatile boolean leavesHold;

  /** Whether its nodes are being removed in the background. */
  volatile boolean abandoned;

  static Ticket of(Claim claim) {
    return claim.state(Ticket.class, Ticket::new);
  }
}
