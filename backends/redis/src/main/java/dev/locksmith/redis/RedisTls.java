package dev.locksmith.redis;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Sockets;
import dev.locksmith.support.TlsFiles;
import java.io.IOException;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** TLS as a URI asks for it, in the words of redis-py, Celery, Lettuce or go-redis. */
final class RedisTls {
  static final List<String> OPTIONS =
      List.of(
          "ssl_ca_certs",
          "ssl_certfile",
          "ssl_keyfile",
          "ssl_cert_reqs",
          "ssl_check_hostname",
          "verifyPeer",
          "skip_verify");

  /** What is verified of the server's certificate. */
  private enum Check {
    NOTHING,
    CHAIN,
    CHAIN_AND_NAME
  }

  private final Check check;
  private final SSLSocketFactory sockets;

  /** Takes keys and trust from the given sockets, or from the URI if those are null. */
  RedisTls(StoreUri uri, @Nullable SSLSocketFactory given) {
    check = check(uri);
    TlsFiles files = TlsFiles.of(uri, "ssl_ca_certs", "ssl_certfile", "ssl_keyfile");
    if (check == Check.NOTHING && files.ca() != null) {
      throw new IllegalArgumentException(
          "the URI turns verification off, so its ssl_ca_certs would not be used: drop one of them");
    }
    if (given != null && (files.isGiven() || check == Check.NOTHING)) {
      throw new IllegalArgumentException(
          "the socket factory has the keys and the trust, so the URI cannot set them");
    }
    SSLContext context =
        check == Check.NOTHING
            ? files.contextTrusting(new TrustManager[] {new TrustsAnybody()})
            : files.context();
    sockets = given != null ? given : context.getSocketFactory();
  }

  /** Refuses at once a host that no certificate could match. */
  void admit(Address address) {
    if (check == Check.CHAIN_AND_NAME) {
      Sockets.requireVerifiable(address);
    }
  }

  Socket secure(Socket plain, Address address) throws IOException {
    return check == Check.CHAIN_AND_NAME
        ? Sockets.secure(plain, address, sockets)
        : sockets.createSocket(plain, address.host(), address.port(), true);
  }

  /** Each option rules out some checks, and the strictest that is left applies. */
  private static Check check(StoreUri uri) {
    Set<Check> allowed = EnumSet.allOf(Check.class);
    Set<Check> verifying = EnumSet.of(Check.CHAIN, Check.CHAIN_AND_NAME);
    Set<Check> trusting = EnumSet.of(Check.NOTHING);
    for (String value : uri.options("ssl_cert_reqs")) {
      allowed.retainAll(
          switch (value.toLowerCase(Locale.ROOT).replaceFirst("^cert_", "")) {
            // A server always shows a certificate, so for a client these two are the same.
            case "required", "optional" -> verifying;
            case "none" -> trusting;
            default -> throw mustBe("ssl_cert_reqs", "required, optional or none");
          });
    }
    for (String value : uri.options("verifyPeer")) {
      allowed.retainAll(
          switch (value.toUpperCase(Locale.ROOT)) {
            case "FULL" -> EnumSet.of(Check.CHAIN_AND_NAME);
            case "CA" -> EnumSet.of(Check.CHAIN);
            case "NONE" -> trusting;
            default -> throw mustBe("verifyPeer", "FULL, CA or NONE");
          });
    }
    if (uri.option("skip_verify").isPresent()) {
      allowed.retainAll(uri.flag("skip_verify", false) ? trusting : verifying);
    }
    if (!uri.flag("ssl_check_hostname", true)) {
      allowed.remove(Check.CHAIN_AND_NAME);
    } else if (uri.option("ssl_check_hostname").isPresent()) {
      allowed.retainAll(EnumSet.of(Check.CHAIN_AND_NAME));
    }
    return allowed.stream()
        .max(Check::compareTo)
        .orElseThrow(
            () -> new IllegalArgumentException("the URI's TLS options contradict each other"));
  }

  private static IllegalArgumentException mustBe(String option, String values) {
    return new IllegalArgumentException("the URI's option " + option + " must be " + values);
  }

  private static final class TrustsAnybody implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String keyType) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String keyType) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
