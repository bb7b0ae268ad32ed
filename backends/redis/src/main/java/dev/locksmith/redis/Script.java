package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** A Lua script, which runs in one round trip once the server has seen it. */
final class Script {
  static final Script LOCK = new Script("lock.lua");
  static final Script SHARES = new Script("shares.lua");

  private final byte[] source;
  private final byte[] digest;

  private Script(String file) {
    try {
      source = bytes(read("record.lua") + read(file));
      digest = bytes(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source)));
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException("the Redis script cannot be loaded", e);
    }
  }

  private static String read(String file) throws IOException {
    try (InputStream text = Script.class.getResourceAsStream(file)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  Object run(Link link, byte[][] keys, Object... arguments) {
    byte[][] call = new byte[2 + keys.length + arguments.length][];
    call[0] = digest;
    call[1] = Protocol.toByteArray(keys.length);
    System.arraycopy(keys, 0, call, 2, keys.length);
    for (int i = 0; i < arguments.length; i++) {
      call[2 + keys.length + i] = bytes(arguments[i].toString());
    }
    try {
      return link.send(keys[0], Protocol.Command.EVALSHA, call);
    } catch (JedisNoScriptException e) {
      call[0] = source;
      return link.send(keys[0], Protocol.Command.EVAL, call);
    }
  }
}
