package dev.locksmith.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The one message to a client in the classic protocol: "acquired".
 *
 * @param lockTag the name of the lock that the client now holds
 */
public record ClientMessage(String lockTag) {
  /**
   * Returns the frame.
   *
   * @throws IllegalArgumentException unless the tag is well-formed text of 1 to 254 UTF-8 bytes
   */
  public byte[] encode() {
    return ClassicFrames.encode(0, lockTag);
  }

  /**
   * Takes one message from the buffer, or returns null and takes nothing if it is not whole yet.
   */
  public static @Nullable ClientMessage decode(ByteBuffer in) throws BadFrameException {
    String tag = ClassicFrames.decodeTag(in, 0);
    return tag == null ? null : new ClientMessage(tag);
  }
}
