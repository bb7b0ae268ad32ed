package dev.locksmith.protocol;

/** The bytes break the wire format. Nothing after them can be trusted, so close the connection. */
public final class BadFrameException extends Exception {
  BadFrameException(String message) {
    super(message);
  }
}
