package dev.locksmith.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.Locks;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Syntax;
import dev.locksmith.cli.program.Syntax.Option;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Causes;
import java.net.URLEncoder;
import java.util.StringJoiner;

/** The options that choose the backend. They count before and after any subcommand. */
final class BackendOption {
  private static final String DEFAULT_ADDRESS = "localhost:9000";

  private final Option uri;
  private final Option prefix;
  private final Option address;
  private final Option caCert;
  private final Option cert;
  private final Option privateKey;

  BackendOption(Syntax program) {
    uri =
        program.sharedOption(
            "-b --backend URI",
            "Where the locks live. Default: $LOCKSMITH_BACKEND, else locksmith://"
                + DEFAULT_ADDRESS);
    prefix =
        program.sharedOption(
            "--prefix NAME",
            "Keep to this environment's locks and jobs. Default: $LOCKSMITH_PREFIX");
    address = program.sharedOption("--address HOST:PORT", "A Locksmith server, in place of -b.");
    caCert = program.sharedOption("--ca-cert FILE", "Use TLS with it, and trust this PEM file.");
    cert = program.sharedOption("--cert FILE", "Use TLS with it, and show this PEM certificate.");
    privateKey = program.sharedOption("--private-key FILE", "The PEM key of --cert.");
  }

  /** Starts a connection to the chosen backend, under the chosen prefix. */
  Locks.Builder builder() {
    return Locks.builder(uri()).prefix(prefix());
  }

  String prefix() {
    return prefix.text().orElse(System.getenv().getOrDefault("LOCKSMITH_PREFIX", ""));
  }

  /** Returns the URI, which may hold a password. */
  String uri() {
    return uri(fromEnvironment());
  }

  String uri(String fromEnvironment) {
    StringJoiner tls = new StringJoiner("&", "?", "").setEmptyValue("");
    addOption(tls, "ca", caCert);
    addOption(tls, "cert", cert);
    addOption(tls, "key", privateKey);
    boolean secure = tls.length() > 0;
    if (uri.text().isPresent()) {
      if (secure || address.text().isPresent()) {
        throw Failure.usage(
            "--backend excludes --address and the certificate options;"
                + " write locksmiths://HOST:PORT?ca=FILE&cert=FILE&key=FILE");
      }
      return uri.text().get();
    }
    if (address.text().isEmpty() && !fromEnvironment.isBlank()) {
      if (secure) {
        throw Failure.usage("the certificate options need --address when LOCKSMITH_BACKEND is set");
      }
      return fromEnvironment;
    }
    return (secure ? "locksmiths://" : "locksmith://")
        + address.text().orElse(DEFAULT_ADDRESS)
        + tls;
  }

  /** Adds the way out for a user who has named no backend, and has no server on this host. */
  RuntimeException explain(RuntimeException failure) {
    return explain(failure, fromEnvironment());
  }

  RuntimeException explain(RuntimeException failure, String fromEnvironment) {
    boolean named =
        uri.text().isPresent() || address.text().isPresent() || !fromEnvironment.isBlank();
    boolean unanswered =
        Causes.chain(failure).stream()
            .anyMatch(cause -> cause instanceof StoreException step && !step.isRefusal());
    if (named || !unanswered) {
      return failure;
    }
    Failure plain = Failure.of(failure);
    return new Failure(
        plain.status(),
        plain.line()
            + "; start a server with locksmith, or name a backend with -b or LOCKSMITH_BACKEND,"
            + " such as file:");
  }

  private static String fromEnvironment() {
    return System.getenv().getOrDefault("LOCKSMITH_BACKEND", "");
  }

  private static void addOption(StringJoiner query, String name, Option file) {
    if (file.text().isPresent()) {
      query.add(name + "=" + URLEncoder.encode(file.text().get(), UTF_8).replace("+", "%20"));
    }
  }
}
