package dev.locksmith.server.log;

import java.util.List;

/**
 * One entry of the log. One without changes is a tick of the clock, and confirms a leader.
 *
 * @param epoch its proposer's epoch, or {@link #ANY_EPOCH} if it begins one
 * @param clockMillis the logged clock when it was proposed
 */
public record Entry(long epoch, long clockMillis, List<Change> changes) {
  public static final long ANY_EPOCH = 0;
}
