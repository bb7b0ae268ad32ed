package dev.locksmith.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.StoreUri;
import java.util.Base64;

/**
 * Where the keys lie. Names are in URL-safe base64, so that none is a path or another's prefix, and
 * none starts with the underscore that hides a key in etcd v2.
 *
 * @param root the namespace, between whatever slashes the store needs
 */
public record Layout(String root) {
  /** Reads the option {@code namespace}, and puts {@code lead} before it. */
  public static Layout of(StoreUri uri, String lead) {
    String namespace = uri.option("namespace").orElse("locksmith");
    if (!namespace.matches("[\\w-][\\w.-]{0,99}(/[\\w-][\\w.-]{0,99}){0,9}")) {
      throw new IllegalArgumentException(
          "the URI's option namespace must be a short path of letters, digits and . _ -,"
              + " such as team/jobs");
    }
    return new Layout(lead + namespace + "/");
  }

  /** Returns the prefix of every lock. A namespace has no ~, so none can lie inside it. */
  public String locks() {
    return root + "~locks/";
  }

  /** Returns the prefix of the keys that belong to no lock. */
  public String shared() {
    return root + "~store/";
  }

  public String floor() {
    return shared() + "floor";
  }

  String quarantine() {
    return shared() + "quarantine";
  }

  /** Returns a lock's path, without a closing slash. */
  public String lock(String name) {
    return locks() + Base64.getUrlEncoder().withoutPadding().encodeToString(name.getBytes(UTF_8));
  }

  /** Returns the name of the lock that a key under {@link #locks} belongs to. */
  public String nameOf(String key) {
    String encoded = key.substring(locks().length()).split("/", 2)[0];
    return new String(Base64.getUrlDecoder().decode(encoded), UTF_8);
  }

  String parts(String name) {
    return lock(name) + "/";
  }

  String holder(String name) {
    return parts(name) + "holder";
  }

  String hold(String name) {
    return parts(name) + "hold";
  }

  String queue(String name) {
    return parts(name) + "queue/";
  }
}
