package dev.locksmith.client.net;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Sockets;
import dev.locksmith.support.TlsFiles;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLException;

/** What a {@code locksmith://} URI says: where the members are, and how to get in. */
public final class ServerEndpoint {
  private static final int DEFAULT_PORT = 9000;

  private final StoreUri uri;
  private final List<Address> members;
  private final AddressRotation rotation = new AddressRotation();
  private final EndpointFiles files;

  /** Checks the URI and reads its files. */
  public ServerEndpoint(StoreUri uri) {
    this.uri = uri;
    if (!uri.scheme().equals("locksmith") && !isTls()) {
      throw new IllegalArgumentException("this needs a locksmith:// or locksmiths:// URI");
    }
    if (uri.user().isPresent() || uri.password().isPresent()) {
      throw new IllegalArgumentException(
          "a locksmith:// URI takes no user or password: give the secret as ?token-file=FILE");
    }
    if (!uri.path().isEmpty() && !uri.path().equals("/")) {
      throw new IllegalArgumentException(
          "a lock server's URI is locksmith://host:port, with no path");
    }
    uri.allowOnly(Set.of("ca", "cert", "key", "token-file"));
    TlsFiles tlsFiles = TlsFiles.of(uri, "ca", "cert", "key");
    if (!isTls()) {
      tlsFiles.requireNone("ca, cert and key need a locksmiths:// URI");
    }
    members = uri.addresses(DEFAULT_PORT);
    if (isTls()) {
      members.forEach(Sockets::requireVerifiable);
    }
    files = new EndpointFiles(isTls() ? tlsFiles : null, uri.option("token-file").orElse(null));
  }

  public List<Address> members() {
    return members;
  }

  EndpointFiles files() {
    return files;
  }

  Socket secure(Socket plain, Address member) throws IOException {
    return Dial.secure(plain, member, files.tls());
  }

  AddressRotation rotation() {
    return rotation;
  }

  /** Says whether the failure is a verdict on a certificate, rather than a broken connection. */
  public static boolean isLasting(Exception failure) {
    return failure instanceof SSLException
        && (failure.getCause() instanceof CertificateException
            || String.valueOf(failure.getMessage())
                .matches(".*fatal alert: .*(certificate|_ca).*"));
  }

  /** Words a failure for users. */
  public static String describe(Exception failure) {
    if (failure instanceof UnknownHostException) {
      return "unknown host";
    }
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof SSLException && message.contains("PKIX path building")) {
      return "its certificate is not trusted: give its authority as ca=FILE";
    }
    if (failure instanceof SSLException && isLasting(failure) && message.contains("fatal alert")) {
      return "it wants a client certificate that it trusts: give one as cert=FILE&key=FILE";
    }
    if (failure instanceof SSLException && failure.getCause() instanceof EOFException) {
      return "TLS failed: it hung up. If the server has no TLS, write locksmith://";
    }
    return failure instanceof SSLException ? "TLS failed: " + message : message;
  }

  boolean isTls() {
    return uri.scheme().equals("locksmiths");
  }
}
