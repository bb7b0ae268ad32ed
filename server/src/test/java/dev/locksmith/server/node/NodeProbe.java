package dev.locksmith.server.node;

/** Lets the simulation's checker look into a node. */
public final class NodeProbe {
  private NodeProbe() {}

  /** Returns 0 unless it leads. */
  public static long epoch(Node node) {
    return node.leadership() == null ? 0 : node.leadership().log.epoch();
  }

  public static boolean hasHolder(Node node, String name) {
    return node.leadership() != null && node.leadership().grants.table.firstHolder(name) != null;
  }

  public static boolean holds(Node node, String name, String owner, long claim) {
    return node.leadership().grants.table.holders(name).stream()
        .anyMatch(
            each ->
                each.id == claim
                    && each.session != null
                    && each.session.logged.owner().equals(owner));
  }

  public static boolean isRecovering(Node node) {
    return node.leadership() != null && !node.leadership().recovery.isOver();
  }

  public static boolean isEmpty(Node node) {
    return node.leadership().grants.table.names().isEmpty();
  }
}
