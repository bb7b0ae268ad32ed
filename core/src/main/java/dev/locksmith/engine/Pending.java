package dev.locksmith.engine;

import dev.locksmith.Lease;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A call to acquire that is under way. */
interface Pending {
  /** A lease that can be given back as if it had never been granted. */
  interface Grant extends Lease {
    /** Gives back a grant that no caller has seen, with its timed hold. */
    void undo();
  }

  /** Gives the lease, or nothing for "busy". Whoever completes it first decides the outcome. */
  CompletableFuture<? extends Optional<? extends Grant>> result();

  /** Gives up, undoing even a grant that the caller has not picked up. Completes when undone. */
  CompletableFuture<?> abandon();

  /** Gives up, unless the outcome is decided. */
  void shutDown();
}
