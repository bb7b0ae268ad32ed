package dev.locksmith.jdbc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.Claim;
import dev.locksmith.support.DirectSteps;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * A server's cheaper ways to grant and release an exclusive lock in the usual case. None ever says
 * "busy" or "not held": it gives nothing, and the ordinary step follows.
 */
interface Shortcuts extends DirectSteps {
  Shortcuts NONE = new Shortcuts() {};

  @Override
  default CompletableFuture<Optional<Attempt>> acquireDirectly(Claim claim, boolean willWait) {
    return completedFuture(Optional.empty());
  }

  @Override
  default CompletableFuture<Optional<Boolean>> releaseDirectly(Claim claim) {
    return completedFuture(Optional.empty());
  }

  /** Tries a {@link Regrant} at the start of the ordinary step, and returns its token. */
  default OptionalLong regrant(Connection connection, Claim claim) throws SQLException {
    return OptionalLong.empty();
  }

  default void close() {}
}
