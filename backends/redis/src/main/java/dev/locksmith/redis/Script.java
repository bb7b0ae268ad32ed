package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Runs {@code lock.lua}: in one round trip, once the server has seen it. */
final class Script {
  private static final byte[] SOURCE;
  private static final byte[] DIGEST;

  static {
    try (InputStream source = Script.class.getResourceAsStream("lock.lua")) {
      SOURCE = source.readAllBytes();
      DIGEST = bytes(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(SOURCE)));
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException("the Redis script cannot be loaded", e);
    }
  }

  private Script() {}

  static Object run(Link link, byte[][] keys, Object... arguments) {
    byte[][] call = new byte[2 + keys.length + arguments.length][];
    call[0] = DIGEST;
    call[1] = Protocol.toByteArray(keys.length);
    System.arraycopy(keys, 0, call, 2, keys.length);
    for (int i = 0; i < arguments.length; i++) {
      call[2 + keys.length + i] = bytes(arguments[i].toString());
    }
    try {
      return link.send(keys[0], Protocol.Command.EVALSHA, call);
    } catch (JedisNoScriptException e) {
      call[0] = SOURCE;
      return link.send(keys[0], Protocol.Command.EVAL, call);
    }
  }
}
