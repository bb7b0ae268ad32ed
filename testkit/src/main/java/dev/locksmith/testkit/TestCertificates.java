package dev.locksmith.testkit;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.io.pem.PemObject;

/**
 * A throw-away certificate authority and what it has signed, as PEM files. Keys are P-256 in
 * PKCS#8, readable only by their owner. A second instance, in another folder, is an untrusted
 * stranger.
 */
public final class TestCertificates {
  private static final Duration VALID_AROUND_NOW = Duration.ofDays(400);

  /**
   * A certificate and its key.
   *
   * @param certificate the certificate's file
   * @param key the private key's file
   */
  public record Identity(Path certificate, Path key) {}

  private final Path dir;
  private final X500Name caName = new X500Name("CN=Test CA " + UUID.randomUUID());
  private final KeyPair caKeys = newKeys();
  private final Identity server;
  private final Identity client;

  private TestCertificates(Path dir) {
    this.dir = dir;
    sign("ca", caName, caKeys, List.of());
    server = issue("server", "localhost", "127.0.0.1", "::1");
    client = issue("client");
  }

  /** Writes a new authority, a server's identity and a client's into the folder, making it. */
  public static TestCertificates in(Path dir) {
    return new TestCertificates(dir);
  }

  /** Returns the authority's certificate. */
  public Path ca() {
    return dir.resolve("ca.pem");
  }

  /** Returns an identity for localhost, 127.0.0.1 and ::1. */
  public Identity server() {
    return server;
  }

  /** Returns an identity with the common name {@code client} and no host names. */
  public Identity client() {
    return client;
  }

  /** Signs one more identity, fit for either side, such as one for the wrong host. */
  public Identity issue(String commonName, String... hosts) {
    return sign(commonName, new X500Name("CN=" + commonName), newKeys(), List.of(hosts));
  }

  private Identity sign(String file, X500Name subject, KeyPair keys, List<String> hosts) {
    Instant now = Instant.now();
    X509v3CertificateBuilder certificate =
        new JcaX509v3CertificateBuilder(
            caName,
            BigInteger.valueOf(ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE)),
            Date.from(now.minus(VALID_AROUND_NOW)),
            Date.from(now.plus(VALID_AROUND_NOW)),
            subject,
            keys.getPublic());
    Identity identity = new Identity(dir.resolve(file + ".pem"), dir.resolve(file + ".key"));
    try {
      certificate.addExtension(
          Extension.basicConstraints, true, new BasicConstraints(subject.equals(caName)));
      if (!hosts.isEmpty()) {
        GeneralName[] names =
            hosts.stream().map(TestCertificates::name).toArray(GeneralName[]::new);
        certificate.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
      }
      var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(caKeys.getPrivate());
      Files.createDirectories(dir);
      write(identity.certificate(), "CERTIFICATE", certificate.build(signer).getEncoded());
      write(identity.key(), "PRIVATE KEY", keys.getPrivate().getEncoded());
      Files.setPosixFilePermissions(identity.key(), PosixFilePermissions.fromString("rw-------"));
      return identity;
    } catch (IOException | OperatorCreationException e) {
      throw new IllegalStateException("cannot write a certificate in " + dir, e);
    }
  }

  private static GeneralName name(String host) {
    return new GeneralName(
        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static void write(Path file, String type, byte[] content) throws IOException {
    try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      pem.writeObject(new PemObject(type, content));
    }
  }

  private static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
