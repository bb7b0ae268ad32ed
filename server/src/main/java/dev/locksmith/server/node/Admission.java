package dev.locksmith.server.node;

/** Whom a connection was let in as. No method may block, or call back into the node. */
public interface Admission {
  /** Returns its rights now. After a change, the node must hear {@code rightsChanged}. */
  Rights rights();

  /** Hears that the client has evicted this grant. */
  default void evicted(String grant) {}

  /** Hears that the client is losing this grant, since it may no longer lock the name. */
  default void withdrawn(String grant) {}

  default void askedForBackup() {}

  /** Hears that a request was refused, in the words that the client gets. */
  default void refused(String reason) {}
}
