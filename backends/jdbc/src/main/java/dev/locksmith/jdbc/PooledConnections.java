package dev.locksmith.jdbc;

import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Our own connections, opened on demand and reused.
 *
 * <p>A general pool would make a renewal wait while it tests dead connections one by one. Here,
 * once a connection fails or falls silent, all that have not answered since are dropped unasked.
 */
final class PooledConnections implements Connections {
  private static final int MOST_AT_ONCE = 8;
  private static final Duration URGENT_WAIT = Duration.ofMillis(50);

  /** Longer than the gap between renewals, and shorter than the patience of firewalls. */
  private static final long LONGEST_IDLE = TimeUnit.SECONDS.toNanos(30);

  private record Idle(Connection connection, long since) {}

  private final Connector connector;
  private final long silentAfter;
  private final Semaphore turns = new Semaphore(MOST_AT_ONCE, true);
  private final Deque<Idle> idle = new ArrayDeque<>();
  private final IdentityHashMap<Connection, Long> lentAt = new IdentityHashMap<>();
  private boolean closed;

  PooledConnections(Connector connector, Duration ttl) {
    this.connector = connector;
    // The engine sends the next renewal when one has been silent for a sixth of the ttl.
    silentAfter = ttl.toNanos() / 8;
  }

  @Override
  public <T> T use(Work<T> work) throws SQLException, StoreException {
    if (!awaitTurn(StoreSettings.STEP_TIMEOUT)) {
      throw new SQLTimeoutException("no connection came free in time");
    }
    try {
      return lend(work);
    } finally {
      turns.release();
    }
  }

  @Override
  public <T> T useUrgently(Work<T> work) throws SQLException, StoreException {
    boolean hasTurn = awaitTurn(URGENT_WAIT);
    try {
      return lend(work);
    } finally {
      turns.release(hasTurn ? 1 : 0);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    dropIdle(any -> true);
  }

  private boolean awaitTurn(Duration patience) throws SQLException {
    try {
      return turns.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException("interrupted while waiting for a connection", e);
    }
  }

  private <T> T lend(Work<T> work) throws SQLException, StoreException {
    Connection reused = takeIdle();
    Connection connection = reused != null ? reused : connector.connect();
    long start = System.nanoTime();
    synchronized (this) {
      lentAt.put(connection, start);
    }
    boolean sound = false;
    try {
      T result = work.apply(connection);
      sound = true;
      return result;
    } catch (SQLException e) {
      sound = SqlErrors.isConflict(e);
      throw e;
    } finally {
      if (!keep(connection, sound)) {
        discard(connection);
      }
      if (!sound) {
        dropIdle(other -> other.since() - start < 0);
      }
    }
  }

  private @Nullable Connection takeIdle() {
    long now = System.nanoTime();
    dropIdle(other -> now - other.since() > LONGEST_IDLE || predatesSilence(other, now));
    synchronized (this) {
      return idle.isEmpty() ? null : idle.pop().connection();
    }
  }

  private synchronized boolean predatesSilence(Idle other, long now) {
    return lentAt.values().stream()
        .anyMatch(at -> now - at > silentAfter && other.since() - at < 0);
  }

  private synchronized boolean keep(Connection connection, boolean sound) {
    lentAt.remove(connection);
    boolean kept = sound && !closed && idle.size() < MOST_AT_ONCE;
    if (kept) {
      idle.push(new Idle(connection, System.nanoTime()));
    }
    return kept;
  }

  /** Drops from the oldest, for as long as the test holds. */
  private void dropIdle(Predicate<Idle> suspect) {
    List<Connection> dropped = new ArrayList<>();
    synchronized (this) {
      while (!idle.isEmpty() && suspect.test(idle.getLast())) {
        dropped.add(idle.removeLast().connection());
      }
    }
    dropped.forEach(PooledConnections::discard);
  }

  private static void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException alreadyBroken) {
      // The driver has closed its socket all the same.
    }
  }
}
