package dev.locksmith.engine;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.spi.StoreException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Turns the failures of storage steps into what callers hear. */
final class Failures {
  private Failures() {}

  static boolean isRefusal(Throwable failure) {
    Throwable cause = unwrap(failure);
    return (cause instanceof LockUnavailableException ? cause.getCause() : cause)
            instanceof StoreException e
        && e.isRefusal();
  }

  /** Takes null for a store that was silent. */
  static LockUnavailableException unavailable(@Nullable Throwable failure) {
    return new LockUnavailableException(
        describe(failure), failure == null ? null : unwrap(failure));
  }

  static String describe(@Nullable Throwable failure) {
    if (failure == null) {
      return "the store did not answer in time";
    }
    Throwable cause = unwrap(failure);
    boolean worded = cause instanceof StoreException || cause instanceof LockUnavailableException;
    return worded ? String.valueOf(cause.getMessage()) : "the store failed: " + cause;
  }

  private static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    boolean wrapper =
        failure instanceof CompletionException || failure instanceof ExecutionException;
    return wrapper && cause != null ? unwrap(cause) : failure;
  }
}
