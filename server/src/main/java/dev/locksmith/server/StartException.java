package dev.locksmith.server;

import org.jspecify.annotations.Nullable;

/** The server cannot start. The message is one line for the operator, with the step to take. */
public final class StartException extends Exception {
  public StartException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
