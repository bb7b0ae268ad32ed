package dev.locksmith.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A message to the server, in the classic protocol.
 *
 * @param type what is asked
 * @param lockTag the lock's name
 */
public record ServerMessage(Type type, String lockTag) {
  /** What a classic client can ask. */
  public enum Type {
    /** Take the lock, waiting in order of arrival. */
    ACQUIRE,
    /** Free the lock. There is no reply. */
    RELEASE
  }

  /**
   * Returns the frame.
   *
   * @throws IllegalArgumentException unless the tag is well-formed text of 1 to 254 UTF-8 bytes
   */
  public byte[] encode() {
    return ClassicFrames.encode(type == Type.ACQUIRE ? 0 : 1, lockTag);
  }

  /**
   * Takes one message from the buffer, or returns null and takes nothing if it is not whole yet.
   */
  public static @Nullable ServerMessage decode(ByteBuffer in) throws BadFrameException {
    int start = in.position();
    String tag = ClassicFrames.decodeTag(in, 1);
    return tag == null
        ? null
        : new ServerMessage(in.get(start) == 0 ? Type.ACQUIRE : Type.RELEASE, tag);
  }
}
