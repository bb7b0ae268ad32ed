package dev.locksmith;

import java.util.concurrent.Flow;

/**
 * One candidate's part in choosing a leader, made by {@link Locks#elect}. It stands again after
 * every loss until it is closed.
 */
public interface Election extends AutoCloseable {
  /**
   * A step in a term of office. Each term is {@link #ACQUIRED}, then {@link #LOST} or {@link
   * #RELEASE_STARTED}, then {@link #RELEASED}. {@link ElectionListener} says what each means.
   */
  enum Event {
    /** Start work. */
    ACQUIRED,
    /** Stop work now. */
    LOST,
    /** Stop work; the lock is kept meanwhile. */
    RELEASE_STARTED,
    /** The term is over. */
    RELEASED
  }

  /** Says whether this candidate leads now. It turns false before the listener is told to stop. */
  boolean isLeader();

  /**
   * Returns the events from each subscription on, starting with {@link Event#ACQUIRED} if a term is
   * under way, and completing after {@link #close}. A subscriber with demand is called as the
   * listener is, before it. One that falls 256 events behind gets an error.
   */
  Flow.Publisher<Event> events();

  /**
   * Withdraws. A leader's listener is told to stop, and the call returns when it has and the lock
   * is released. Called from the listener itself, it returns at once and the rest follows.
   */
  @Override
  void close();
}
