package dev.locksmith.redis;

import dev.locksmith.spi.StoreException;
import dev.locksmith.support.StoreFailures;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.regex.Pattern;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisClusterException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/** Words Jedis's failures for users, and tells refusals from outages. */
final class RedisFailures {
  private static final Pattern REFUSALS =
      Pattern.compile(
          "^(LOCKSMITH|WRONGTYPE|CROSSSLOT|DENIED)|AUTH|invalid password|DB index|unknown command"
              + "|cluster support disabled|in cluster mode|No such master|user executing the script"
              + "|ACL failure");

  private static final int DEEPEST_CAUSE = 10;

  private RedisFailures() {}

  static StoreException describe(Object store, Throwable failure) {
    Throwable reason = failure;
    for (int depth = 0; depth < DEEPEST_CAUSE; depth++) {
      if (reason instanceof JedisDataException answer) {
        return fromAnswer(store, answer);
      }
      // Jedis keeps the reason for a failed connect among the suppressed.
      Throwable[] suppressed = reason.getSuppressed();
      Throwable deeper =
          reason.getCause() == null && suppressed.length > 0 ? suppressed[0] : reason.getCause();
      if (deeper == null || reason instanceof CertificateException) {
        break;
      }
      reason = deeper;
    }
    return new StoreFailures(store.toString(), "ssl_ca_certs").classify(reason);
  }

  static boolean isFromReplica(JedisException failure) {
    return String.valueOf(failure.getMessage()).contains("READONLY");
  }

  /** Says whether the server turned a script away unrun, in a way that a blocking step mends. */
  static boolean isTurnedAway(JedisException failure) {
    return failure instanceof JedisNoScriptException
        || failure instanceof JedisRedirectionException
        || failure instanceof JedisClusterException
        || isFromReplica(failure);
  }

  /** Says whether the server has taken this very command away, from this user or from all. */
  static boolean isDenied(JedisException failure, ProtocolCommand command) {
    String said = String.valueOf(failure.getMessage()).toUpperCase(Locale.ROOT);
    return failure instanceof JedisDataException
        && (said.startsWith("NOPERM") || said.startsWith("ERR"))
        && said.contains(command.toString())
        // A master that has just been demoted answers WAIT with these words.
        && !said.contains("WITH REPLICA");
  }

  /** Keeps no cause, since Redis repeats the arguments of a command that it lacks, even AUTH's. */
  private static StoreException fromAnswer(Object store, JedisDataException answer) {
    String said = String.valueOf(answer.getMessage()).replaceFirst("(?s),? with args.*", "");
    if (said.startsWith("NEWERFORMAT")) {
      return StoreException.newerFormat("this lock in " + store);
    }
    String message = store + " refused: " + said.replaceFirst("^LOCKSMITH ", "");
    return answer instanceof JedisAccessControlException || REFUSALS.matcher(said).find()
        ? StoreException.refusal(message, null)
        : StoreException.outage(message, null);
  }
}
