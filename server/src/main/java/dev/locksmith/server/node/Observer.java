package dev.locksmith.server.node;

/** Hears what a node does, for metrics and logs. No method may block. */
public interface Observer {
  /** Why a request was rejected. The first three are the classic protocol's offences. */
  enum Rejection {
    UNNECESSARY_ACQUIRE,
    UNNECESSARY_RELEASE,
    BAD_MANNERS,
    BAD_FRAME,
    UNAUTHORIZED,
    LIMIT
  }

  /** Hears nothing. */
  Observer NONE = new Observer() {};

  default void granted(String name, String owner, long waitedNanos) {}

  default void released(String name, String owner, long heldNanos) {}

  default void expired(String owner) {}

  default void evicted(String name, String owner) {}

  default void rejected(Rejection reason) {}

  default void leading(long epoch, int sessionsToRecover) {}

  default void steppedDown() {}
}
