package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;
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

    Object run(Link link) throws StoreException {
      try {
        try {
          return link.send(keys[0], Protocol.Command.EVALSHA, after(digest));
        } catch (JedisNoScriptException e) {
          return link.send(keys[0], Protocol.Command.EVAL, after(source));
        }
      } catch (JedisException e) {
        throw Errors.describe(link, e);
      }
    }

    /** Never blocks, and gives nothing if the script did not run. */
    CompletableFuture<Optional<Object>> runDirectly(Link link) {
      Pipeline pipeline = link.pipeline();
      if (pipeline == null) {
        return CompletableFuture.completedFuture(Optional.empty());
      }
      return pipeline
          .send(new CommandArguments(Protocol.Command.EVALSHA).addObjects((Object[]) after(digest)))
          .exceptionallyCompose(
              failure ->
                  failure instanceof JedisNoScriptException
                      ? CompletableFuture.completedFuture(Optional.empty())
                      : CompletableFuture.failedFuture(Errors.describe(link, failure)));
    }

    private byte[][] after(byte[] script) {
      byte[][] words = new byte[2 + keys.length + arguments.length][];
      words[0] = script;
      words[1] = Protocol.toByteArray(keys.length);
      System.arraycopy(keys, 0, words, 2, keys.length);
      for (int i = 0; i < arguments.length; i++) {
        words[2 + keys.length + i] = bytes(arguments[i].toString());
      }
      return words;
    }
  }
}
