package dev.locksmith.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.locksmith.cli.program.Failure;
import java.net.URLEncoder;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose the backend. They count before and after any subcommand. */
final class Backend {
  private static final String DEFAULT_ADDRESS = "localhost:9000";

  @Option(
      names = {"-b", "--backend"},
      paramLabel = "URI",
      scope = INHERIT,
      description =
          "Where the locks live. Default: $LOCKSMITH_BACKEND, else locksmith://" + DEFAULT_ADDRESS)
  private @Nullable String uri;

  @Option(
      names = "--address",
      paramLabel = "HOST:PORT",
      scope = INHERIT,
      description = "A Locksmith server, in place of --backend.")
  private @Nullable String address;

  @Option(
      names = "--ca-cert",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "Use TLS with that server, and trust these PEM certificates.")
  private @Nullable String caCert;

  @Option(
      names = "--cert",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "Use TLS with that server, and show this PEM certificate.")
  private @Nullable String cert;

  @Option(
      names = "--private-key",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "The PEM key of --cert.")
  private @Nullable String privateKey;

  /** Returns the URI, which may hold a password. */
  String uri() {
    return uri(System.getenv("LOCKSMITH_BACKEND"));
  }

  String uri(@Nullable String fromEnvironment) {
    StringJoiner tls = new StringJoiner("&", "?", "").setEmptyValue("");
    addOption(tls, "ca", caCert);
    addOption(tls, "cert", cert);
    addOption(tls, "key", privateKey);
    boolean secure = tls.length() > 0;
    if (uri != null && (secure || address != null)) {
      throw Failure.usage(
          "--backend excludes --address and the certificate options;"
              + " write locksmiths://HOST:PORT?ca=FILE&cert=FILE&key=FILE");
    } else if (uri != null) {
      return uri;
    } else if (address == null && fromEnvironment != null && !fromEnvironment.isBlank()) {
      if (secure) {
        throw Failure.usage("the certificate options need --address when LOCKSMITH_BACKEND is set");
      }
      return fromEnvironment;
    }
    return (secure ? "locksmiths://" : "locksmith://")
        + (address == null ? DEFAULT_ADDRESS : address)
        + tls;
  }

  private static void addOption(StringJoiner query, String name, @Nullable String file) {
    if (file != null) {
      query.add(name + "=" + URLEncoder.encode(file, UTF_8).replace("+", "%20"));
    }
  }
}
