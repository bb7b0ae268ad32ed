package dev.locksmith.cli.ui;

/** Ends a request with an HTTP status, and words for the user. */
final class Refusal extends RuntimeException {
  final int status;

  Refusal(int status, String message) {
    super(message);
    this.status = status;
  }
}
