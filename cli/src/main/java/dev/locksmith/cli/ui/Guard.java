package dev.locksmith.cli.ui;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Keeps out other sites and other users of this host. The secret travels in a header that the page
 * sets: a cookie would also go to every other port of the host.
 */
final class Guard {
  /** Any port, for the near end of an SSH tunnel. No site can point these names elsewhere. */
  private static final Pattern OWN_HOST =
      Pattern.compile("(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d{1,5})?");

  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private final String secret;

  Guard() {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    secret = HexFormat.of().formatHex(random);
  }

  String secret() {
    return secret;
  }

  void requireOwnSite(Headers request) {
    String host = request.getFirst("Host");
    String origin = request.getFirst("Origin");
    if (host == null
        || !OWN_HOST.matcher(host).matches()
        || (origin != null && !origin.equals("http://" + host))) {
      throw new Refusal(
          HTTP_FORBIDDEN, "This page answers only itself, at 127.0.0.1 or localhost.");
    }
  }

  void requireSecret(Headers request) {
    String shown = String.valueOf(request.getFirst("Authorization"));
    if (!MessageDigest.isEqual(shown.getBytes(UTF_8), ("Bearer " + secret).getBytes(UTF_8))) {
      throw new Refusal(
          HTTP_UNAUTHORIZED,
          "Open the whole link that locksmithctl ui printed. Each start makes a new one.");
    }
  }

  static void protect(Headers response) {
    response.set("Content-Security-Policy", CONTENT_POLICY);
    response.set("Cross-Origin-Opener-Policy", "same-origin");
    response.set("Cross-Origin-Resource-Policy", "same-origin");
    response.set("X-Content-Type-Options", "nosniff");
    response.set("Cache-Control", "no-store");
  }
}
