package dev.locksmith.server.config;

import dev.locksmith.server.telemetry.Audit;
import dev.locksmith.support.Reloadable;
import dev.locksmith.tls.PemFile;
import dev.locksmith.tls.PemTls;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509KeyManager;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509TrustManager;

/** The TLS between members. Ratis keeps its managers for life, so their contents are replaced. */
public final class PeerTls {
  private record PeerKeys(
      List<X509Certificate> chain, PrivateKey key, List<X509Certificate> authorities) {}

  private final AdvancedTlsX509KeyManager keyManager = new AdvancedTlsX509KeyManager();
  private final AdvancedTlsX509TrustManager trustManager;
  private final Reloadable<PeerKeys> keys;

  PeerTls(PortTlsFiles files) {
    keys = new Reloadable<>("the peers' TLS files", files.paths(), () -> read(files));
    try {
      trustManager =
          AdvancedTlsX509TrustManager.newBuilder()
              .setVerification(
                  AdvancedTlsX509TrustManager.Verification.CERTIFICATE_AND_HOST_NAME_VERIFICATION)
              .build();
    } catch (CertificateException e) {
      throw new IllegalStateException("the builder reads no certificate", e);
    }
    install(keys.current());
  }

  public KeyManager keyManager() {
    return keyManager;
  }

  public TrustManager trustManager() {
    return trustManager;
  }

  /** Gives later handshakes the files as they have settled. Open connections stay. */
  public void reloadIfSettled(Audit audit) {
    if (keys.reloadIfSettled(audit)) {
      install(keys.current());
    }
  }

  private static PeerKeys read(PortTlsFiles files) {
    // This refuses a key that is not the certificate's.
    var unused = PemTls.keyManagers(files.certificate(), files.key());
    return new PeerKeys(
        PemFile.certificates(files.certificate()),
        PemFile.privateKey(files.key()),
        PemFile.certificates(Objects.requireNonNull(files.ca())));
  }

  private void install(PeerKeys read) {
    try {
      trustManager.updateTrustCredentials(read.authorities().toArray(X509Certificate[]::new));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("every JDK can trust a list of certificates", e);
    }
    keyManager.updateIdentityCredentials(read.chain().toArray(X509Certificate[]::new), read.key());
  }
}
