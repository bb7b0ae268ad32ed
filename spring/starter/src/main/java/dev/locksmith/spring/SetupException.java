package dev.locksmith.spring;

/** A mistake in the application's settings, whose message says all that the user needs. */
final class SetupException extends IllegalStateException {
  SetupException(String message) {
    super(message);
  }

  SetupException(String message, Throwable cause) {
    super(message, cause);
  }
}
