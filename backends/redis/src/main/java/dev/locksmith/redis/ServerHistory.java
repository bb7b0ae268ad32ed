package dev.locksmith.redis;

import java.time.Duration;

/** What this client has learnt of the server that has one group of names. */
final class ServerHistory {
  /** The engine allows a store's clock the same drift. */
  private static final double FASTEST_RATE = 1.02;

  private static final long SMALLEST_JUMP_MICROS = 250_000;

  /** Stands for a number of replicas until a step has been confirmed. */
  static final long UNCONFIRMED = -1;

  private volatile String durableRun = "";
  private volatile String settledTenure = "";
  private volatile boolean hasReplicas;
  private volatile long confirmedBy = UNCONFIRMED;

  private long lastMicros;
  private long lastAskedAt;
  private boolean jumped;
  private long jumpedAt;

  /** Takes in the answer to a step that began at this {@link System#nanoTime}. */
  void note(Answer answer, long askedAt) {
    if (!answer.settledTenure().isEmpty()) {
      settledTenure = answer.settledTenure();
    }
    if (answer.micros() != 0) {
      noteClock(answer.micros(), askedAt);
    }
  }

  /** No more time can lie between two readings than from the first request to the second reply. */
  private synchronized void noteClock(long micros, long askedAt) {
    long now = System.nanoTime();
    double mostMicros = (now - lastAskedAt) / 1000.0 * FASTEST_RATE + SMALLEST_JUMP_MICROS;
    if (lastMicros != 0 && micros - lastMicros > mostMicros) {
      jumped = true;
      jumpedAt = now;
    }
    lastMicros = micros;
    lastAskedAt = askedAt;
  }

  synchronized boolean clockJumpedWithin(Duration time) {
    return jumped && System.nanoTime() - jumpedAt < time.toNanos();
  }

  /** Returns the id of the server process that was last seen to sync every write. */
  String durableRun() {
    return durableRun;
  }

  void noteDurable(String run) {
    durableRun = run;
  }

  /**
   * Returns the replication id under which the server was last found to be past its wait after a
   * restart. While that id stays, the script need not read the server's uptime.
   */
  String settledTenure() {
    return settledTenure;
  }

  boolean hasReplicas() {
    return hasReplicas;
  }

  void noteReplicas(boolean any) {
    hasReplicas = any;
  }

  /** Returns how many replicas confirmed the last step, or {@link #UNCONFIRMED}. */
  long confirmedBy() {
    return confirmedBy;
  }

  void noteConfirmedBy(long replicas) {
    confirmedBy = replicas;
  }
}
