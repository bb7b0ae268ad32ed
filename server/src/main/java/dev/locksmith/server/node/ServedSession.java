package dev.locksmith.server.node;

import dev.locksmith.protocol.Response;
import dev.locksmith.server.log.LoggedSession;
import dev.locksmith.server.log.Scope;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a leader knows of one client: a logged session, or one classic connection. */
final class ServedSession {
  private static final long ABSENT_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

  final boolean classic;
  final ClaimsByNumber claims = new ClaimsByNumber();
  final ClaimsAwaitingScope awaitingScope = new ClaimsAwaitingScope();

  /** The session as the log has committed it. */
  LoggedSession logged;

  /** The session as it was last proposed. */
  LoggedSession proposed;

  /** The names that may be granted: the log covers them, whichever of the proposals commit. */
  Scope grantable;

  int changesInLog;
  int narrowings;

  /** The log's format when the client's absence was logged, or 0 while it renews. */
  int absentInFormat;

  @Nullable ClientConnection connection;
  long connectionNumber = Long.MIN_VALUE;
  long lastHeardAt;
  int waiting;
  int holds;

  /** Set when the client kept a lock from which it was evicted, so that its session expires. */
  boolean heartbeatsIgnored;

  /** Whether the session's end has been proposed. */
  boolean ending;

  ServedSession(LoggedSession logged, boolean classic, long now) {
    this.logged = logged;
    this.classic = classic;
    proposed = logged;
    grantable = logged.scope();
    lastHeardAt = now;
  }

  long ttlNanos() {
    return TimeUnit.MILLISECONDS.toNanos(logged.ttlMillis());
  }

  boolean isOverdue(long now) {
    return now - lastHeardAt > ttlNanos();
  }

  /** Says whether the client may be gone. An idle one renews after a quarter of its ttl. */
  boolean isAbsent(long now) {
    long unheard = now - lastHeardAt;
    return unheard > ABSENT_AFTER_NANOS && (connection == null || unheard > ttlNanos() / 3);
  }

  /** Returns the connection unless a resume is under way, whose end tells the client everything. */
  @Nullable ClientConnection listener() {
    return connection == null || connection.closed || connection.reasserted != null
        ? null
        : connection;
  }

  void send(Response response) {
    ClientConnection listener = listener();
    if (listener != null) {
      listener.send(response);
    }
  }

  void attach(ClientConnection connection, long number) {
    this.connection = connection;
    connectionNumber = number;
    connection.session = this;
  }

  void detach() {
    if (connection != null) {
      connection.session = null;
      connection = null;
    }
  }
}
