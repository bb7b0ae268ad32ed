package dev.locksmith.redis;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What a command got that was sent without blocking. An error stands here as its exception.
 *
 * @param value the command's own reply
 * @param waited the reply to the {@code WAIT} that followed it on its connection, or 0 if none did
 */
record DirectReply(Object value, Object waited) {
  /** Says that nothing was sent, so that a blocking step must do the work. */
  static <T> CompletableFuture<Optional<T>> unsent() {
    return CompletableFuture.completedFuture(Optional.empty());
  }
}
