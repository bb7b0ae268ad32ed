package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** A Lua script, which runs in one round trip once the server has seen it. */
final class LuaScript {
  static final LuaScript LOCK = new LuaScript("state.lua", "lock.lua");
  static final LuaScript SHARES = new LuaScript("state.lua", "shares.lua");
  static final LuaScript RECORDS = new LuaScript("records.lua");

  /** What a call does about replicas, as {@code replicas.lua} explains. */
  static final String IGNORE_REPLICAS = "ignore";

  static final String NO_REPLICAS = "none";
  static final String COUNT_REPLICAS = "count";

  private final byte[] source;
  private final byte[] digest;

  private LuaScript(String... files) {
    try {
      StringBuilder text = new StringBuilder(read("start.lua"));
      for (String file : files) {
        text.append(read(file));
      }
      source = bytes(text + read("replicas.lua"));
      digest = bytes(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source)));
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException("the Redis script cannot be loaded", e);
    }
  }

  private static String read(String file) throws IOException {
    try (InputStream text = LuaScript.class.getResourceAsStream(file)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  Call call(byte[][] keys, Object... arguments) {
    return new Call(keys, arguments);
  }

  /** The script with its keys and arguments. */
  final class Call {
    private final byte[][] keys;
    private final Object[] arguments;

    private Call(byte[][] keys, Object[] arguments) {
      this.keys = keys;
      this.arguments = arguments;
    }

    Call withKey(byte[] key) {
      byte[][] more = Arrays.copyOf(keys, keys.length + 1);
      more[keys.length] = key;
      return new Call(more, arguments);
    }

    boolean isRelease() {
      return arguments[0].equals("release");
    }

    Answer run(RedisLink link, String replicaMode) throws StoreException {
      try {
        try {
          return Answer.of(
              link.send(keys[0], Protocol.Command.EVALSHA, after(digest, replicaMode)));
        } catch (JedisNoScriptException e) {
          return Answer.of(link.send(keys[0], Protocol.Command.EVAL, after(source, replicaMode)));
        }
      } catch (JedisException e) {
        throw RedisFailures.describe(link, e);
      }
    }

    /** Returns the command for a server that has seen the script. */
    CommandArguments command(String replicaMode) {
      return RedisLink.command(Protocol.Command.EVALSHA, after(digest, replicaMode));
    }

    private byte[][] after(byte[] script, String replicaMode) {
      byte[][] words = new byte[3 + keys.length + arguments.length][];
      words[words.length - 1] = bytes(replicaMode);
      words[0] = script;
      words[1] = Protocol.toByteArray(keys.length);
      System.arraycopy(keys, 0, words, 2, keys.length);
      for (int i = 0; i < arguments.length; i++) {
        words[2 + keys.length + i] =
            arguments[i] instanceof byte[] raw ? raw : bytes(arguments[i].toString());
      }
      return words;
    }
  }
}
